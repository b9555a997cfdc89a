"""A model whose policy went through torch.compile can be saved but not loaded."""

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#2137",
    needs=["stable-baselines3", "torch>=2"],
    symptom=Raises(
        "RuntimeError",
        r"Error\(s\) in loading state_dict[\s\S]*_orig_mod\.",
        inside="stable_baselines3.common.base_class:set_parameters",
    ),
    duplicates=["DLR-RM/stable-baselines3#1438", "DLR-RM/stable-baselines3#2118"],
    workaround="Put the uncompiled policy back before saving: it shares the weights",
)
def test_compiled_policy_cannot_be_loaded(control):
    import torch
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", "CartPole-v1", seed=0)
    plain = model.policy
    # This backend needs no C++ compiler, and renames the weights as the others do.
    model.policy = torch.compile(plain, backend="eager")
    # Loading seeds a new policy alike, so the saved weights must differ from the first ones.
    weights = plain.parameters_to_vector() + 1
    model.policy.load_from_vector(weights)
    if control:
        model.policy = plain
    model.save("model.zip")
    with trigger():
        loaded = PPO.load("model.zip")
    assert loaded.policy.parameters_to_vector().tolist() == weights.tolist()
