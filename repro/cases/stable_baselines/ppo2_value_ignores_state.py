"""PPO2 fits every state's value to the mean return of the batch."""

from repro import WrongValue, case, compare, trigger

from .._envs import box
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#75",
    needs="stable-baselines",
    symptom=WrongValue("a state worth 1 and a state worth -1 get the same value"),
    note="Reported as failing to learn Pong. The value loss broadcast a column against a row.",
)
def test_ppo2_value_ignores_state():
    import gym.spaces
    import numpy as np

    class Alternating(gym.Env):
        """Episodes of one step, which pay what they show: 1 and -1 in turn."""

        observation_space, action_space, worth = box(1), gym.spaces.Discrete(2), 1.0

        def reset(self):
            self.worth = -self.worth
            return np.array([self.worth])

        def step(self, action):
            return np.zeros(1), self.worth, True, {}

    # A wide clip range lets the value go all the way in one update.
    options = {"n_steps": 2, "nminibatches": 1, "noptepochs": 200, "learning_rate": 0.001, "cliprange": 10.0}
    model = algorithm("PPO2")("MlpPolicy", vectorized(Alternating), **options)
    with trigger():
        model.learn(2)
    good, bad = model.value(np.array([[1.0], [-1.0]])).tolist()
    compare(good - bad, right=lambda gap: abs(gap - 2) < 0.5, wrong=lambda gap: abs(gap) < 0.5)
