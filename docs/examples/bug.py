"""A reporter's script: pretrain one model twice."""

import gym
from stable_baselines import PPO2
from stable_baselines.common.vec_env import DummyVecEnv
from stable_baselines.gail import ExpertDataset, generate_expert_traj

generate_expert_traj(lambda _: 0, "expert", gym.make("CartPole-v1"), n_episodes=5)
dataset = ExpertDataset("expert.npz", batch_size=1000, sequential_preprocessing=True)
model = PPO2("MlpPolicy", DummyVecEnv([lambda: gym.make("CartPole-v1")]))
model.pretrain(dataset, n_epochs=1)
model.pretrain(dataset, n_epochs=1)
