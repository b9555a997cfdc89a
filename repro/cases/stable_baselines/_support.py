"""Scaffolding that the cases of stable-baselines share."""


def algorithm(name):
    import stable_baselines

    return getattr(stable_baselines, name)


def vectorized(make_env, count=1):
    """Early releases do not wrap a plain environment by themselves."""
    from stable_baselines.common.vec_env import DummyVecEnv

    return DummyVecEnv([make_env] * count)


def gym_env(env_id, count=1):
    import gym

    return vectorized(lambda: gym.make(env_id), count)


def weights(model, scope=None):
    """Every trainable value of the model, or of one of its scopes, as one flat list."""
    import tensorflow as tf

    variables = model.graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES, scope)
    return [value for array in model.sess.run(variables) for value in array.ravel().tolist()]


def expert_dataset(folder, action):
    """Demonstrations for CartPole by an expert who always takes the same action."""
    import numpy as np
    from stable_baselines.gail import ExpertDataset

    steps = 100
    path = str(folder / f"always_{action}.npz")
    np.savez(
        path,
        obs=np.random.RandomState(0).uniform(-0.1, 0.1, (steps, 4)),
        actions=np.full((steps, 1), action),
        rewards=np.ones(steps),
        episode_returns=np.array([float(steps)]),
        episode_starts=np.arange(steps) == 0,
    )
    return ExpertDataset(path, batch_size=16, verbose=0, sequential_preprocessing=True)


def chance_of(model, action):
    """How likely the model is to take this action in CartPole's resting state."""
    import numpy as np

    return float(model.action_probability(np.zeros(4))[action])
