"""A model made with net_arch=None can be saved but not loaded."""

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1928",
    needs="stable-baselines3",
    symptom=Raises("TypeError", "'NoneType' has no len", inside="stable_baselines3.common.base_class:load"),
    workaround='Load with custom_objects={"policy_kwargs": ...}, which must repeat all of them but net_arch',
)
def test_load_with_net_arch_none(control):
    from stable_baselines3 import PPO
    from torch.nn import ReLU

    others = {"activation_fn": ReLU}
    model = PPO("MlpPolicy", "CartPole-v1", policy_kwargs={"net_arch": None, **others})
    model.save("model.zip")
    with trigger():
        loaded = PPO.load("model.zip", custom_objects={"policy_kwargs": others} if control else None)
    assert loaded.policy.activation_fn is ReLU
    assert loaded.policy.parameters_to_vector().tolist() == model.policy.parameters_to_vector().tolist()
