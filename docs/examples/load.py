"""A reader: the loaded model must predict the same."""

import numpy as np
from stable_baselines import A2C

model = A2C.load("model.pkl")
np.testing.assert_allclose(model.action_probability(np.ones(4)), np.load("chances.npy"), rtol=1e-6)
