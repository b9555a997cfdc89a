"""SAC cannot train on an env whose actions are float64."""

from repro import Raises, case

from ._training import assert_sac_trains


@case(
    "DLR-RM/stable-baselines3#1145",
    needs="stable-baselines3",
    symptom=Raises("RuntimeError", "Double and Float|Float but found Double", inside="stable_baselines3.sac.sac:train"),
    workaround="Declare the action space as float32",
)
def test_sac_float64_actions(control):
    import gymnasium
    import numpy as np

    env = gymnasium.make("Pendulum-v1")
    env.action_space = gymnasium.spaces.Box(-2, 2, (1,), np.float32 if control else np.float64)
    assert_sac_trains(env)
