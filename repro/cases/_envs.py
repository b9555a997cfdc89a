"""Small gym environments for cases that need particular spaces, or need to see what was done to them."""


def box(*shape, low=-1.0, high=1.0):
    import gym.spaces
    import numpy as np

    return gym.spaces.Box(low, high, shape, dtype=np.float32)


def toy_env(observation_space=None, action_space=None, length=5, reward=1.0):
    """Episodes of `length` steps with random observations. It keeps `actions`, `resets`, `seeds` and `closed`."""
    import gym.spaces

    class Toy(gym.Env):
        def __init__(self):
            self.observation_space = box(2) if observation_space is None else observation_space
            self.action_space = gym.spaces.Discrete(2) if action_space is None else action_space
            self.actions, self.seeds = [], []
            self.resets, self.age, self.closed = 0, 0, False

        def reset(self):
            self.resets += 1
            self.age = 0
            return self.observation_space.sample()

        def step(self, action):
            self.actions.append(action)
            self.age += 1
            return self.observation_space.sample(), reward, self.age >= length, {}

        def seed(self, seed=None):
            self.seeds.append(seed)
            return [seed]

        def close(self):
            self.closed = True

    return Toy()
