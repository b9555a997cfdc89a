"""A writer: save a model, and what it predicts."""

import numpy as np
from stable_baselines import A2C

model = A2C("MlpPolicy", "CartPole-v1")
model.save("model.pkl")
np.save("chances.npy", model.action_probability(np.ones(4)))
