import gym

env = gym.make("CartPole-v1")
env.reset(seed=0)
assert env.step(0)[1] == 1
