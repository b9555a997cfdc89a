"""Scaffolding for the cases that train deepq."""

import inspect


def train():
    """A few steps on CartPole. Returns the act function."""
    import gym
    from baselines import deepq

    if "network" in inspect.signature(deepq.learn).parameters:
        model = {"network": "mlp", "total_timesteps": 8}
    else:
        model = {"q_func": deepq.models.mlp([4]), "max_timesteps": 8}
    return deepq.learn(gym.make("CartPole-v0"), learning_starts=4, batch_size=2, exploration_fraction=0.5, **model)


def greedy_actions(act):
    import numpy as np

    return act(np.random.RandomState(0).normal(size=(32, 4)), stochastic=False).tolist()
