"""A reporter's script: closing a vector of environments should close each of them."""

import gym
from stable_baselines.common.vec_env import DummyVecEnv

closed = []
env = gym.make("CartPole-v1")
env.close = lambda: closed.append(True)
DummyVecEnv([lambda: env]).close()
assert closed, "left open"
