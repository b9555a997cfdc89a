"""A model whose learning rate schedule returns numpy scalars can be saved but not loaded."""

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1900",
    needs=["stable-baselines3", "torch>=2"],
    symptom=Raises(
        "UnpicklingError",
        r"(?s)Weights only load failed.*numpy\._?core\.multiarray\.scalar",
        inside="stable_baselines3.common.save_util:load_from_zip_file",
    ),
    varies="torch",
    workaround="Make the schedule return a Python float",
    note="Release 2.3.0 asks PyTorch to load weights only, and PyTorch 2.6 does so unasked. The releases before it "
    "accept any later PyTorch. Those from 2.9.0 ask for 2.8 or later.",
)
def test_numpy_schedule_by_torch(control):
    import numpy as np
    from stable_baselines3 import PPO

    number = float if control else np.float64
    saved = PPO("MlpPolicy", "CartPole-v1", learning_rate=lambda left: number(left / 4), n_steps=64)
    saved.save("model.zip")
    with trigger():
        model = PPO.load("model.zip")
    assert model.policy.parameters_to_vector().tolist() == saved.policy.parameters_to_vector().tolist()
    assert model.lr_schedule(0.5) == 0.125
