"""A goal environment for the cases of HER."""

from .._envs import box


def corridor(action_space, length):
    """Every step moves one place ahead. The reward, achieved minus desired, changes sign if the two are swapped."""
    import gym.spaces
    import numpy as np

    keys = ("observation", "achieved_goal", "desired_goal")

    class Corridor(gym.GoalEnv):
        def __init__(self):
            self.observation_space = gym.spaces.Dict({key: box(1, low=0, high=length) for key in keys})
            self.action_space = action_space
            self.place = 0

        def observe(self):
            return {key: np.float32([value]) for key, value in zip(keys, (self.place, self.place, length))}

        def reset(self):
            self.place = 0
            return self.observe()

        def step(self, action):
            self.place += 1
            return self.observe(), float(self.place - length), self.place == length, {}

        def compute_reward(self, achieved_goal, desired_goal, info):
            return float(achieved_goal[0] - desired_goal[0])

    return Corridor()
