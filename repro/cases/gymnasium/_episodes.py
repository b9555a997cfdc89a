"""Small envs whose episodes and observations are known in advance."""


def cartpoles(*lengths, **options):
    """A SyncVectorEnv with one CartPole for each episode length. Every step earns 1."""
    import gymnasium

    makers = [lambda length=length: gymnasium.make("CartPole-v1", max_episode_steps=length) for length in lengths]
    return gymnasium.vector.SyncVectorEnv(makers, **options)


def replay(space, frames):
    """An env that shows the first frame on reset, then one more on each step, and ends with the last."""
    import gymnasium
    import numpy as np

    class Replay(gymnasium.Env):
        observation_space, action_space = space, gymnasium.spaces.Discrete(2)

        def reset(self, seed=None, options=None):
            self.age = 0
            return np.full(space.shape, frames[0], space.dtype), {}

        def step(self, action):
            self.age += 1
            return np.full(space.shape, frames[self.age], space.dtype), 1.0, self.age == len(frames) - 1, False, {}

    return Replay()


def returns_counted(envs, steps):
    """Step a NormalizeReward of one env, and list how many returns its statistics hold after each step."""
    counts = []
    for _ in range(steps):
        envs.step([0])
        counts.append(round(envs.return_rms.count))
    return counts
