"""Saving a model to an open file closes it, so the model cannot be read back."""

import tempfile

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1751",
    needs="stable-baselines3",
    symptom=Raises("ValueError", "File stream .* is closed", inside="stable_baselines3.common.save_util:open_path"),
    reporter={"stable-baselines3": "2.2.0"},
    workaround="Save to a path, and load from that",
)
def test_save_closes_open_file(control):
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", "CartPole-v1")
    with tempfile.TemporaryFile() as file:
        target = "model.zip" if control else file
        model.save(target)
        with trigger():
            loaded = PPO.load(target)
    assert loaded.policy.parameters_to_vector().tolist() == model.policy.parameters_to_vector().tolist()
