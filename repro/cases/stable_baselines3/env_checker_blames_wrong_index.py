"""check_env blames the smallest value of an observation, not the one out of bounds."""

import re

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#1632",
    needs="stable-baselines3",
    symptom=WrongValue("the indices that the message blames"),
    control="The value out of bounds is also the smallest",
)
def test_env_checker_blames_wrong_index(control):
    import gymnasium
    import numpy as np
    from gymnasium.spaces import Box, Discrete
    from stable_baselines3.common.env_checker import check_env

    class Gauges(gymnasium.Env):
        observation_space, action_space = Box(np.float32([-9, -9, 0]), np.float32([9, 9, 9])), Discrete(2)

        def reset(self, seed=None, options=None):
            return np.float32([0, 0 if control else -5, -1]), {}

    message = ""
    with trigger():
        try:
            check_env(Gauges())
        except AssertionError as error:
            message = str(error)
    compare(re.findall(r"(?:at index |obs\[)(\d+)", message), right=["2"], wrong=["1"])
