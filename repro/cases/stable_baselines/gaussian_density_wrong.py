"""action_probability() gives the wrong density for continuous actions."""

import math

from repro import WrongValue, case, compare, trigger

from ._support import algorithm, gym_env

OFFSETS = [0.0, 0.5, 2.0]


@case(
    "hill-a/stable-baselines#1058",
    # Earlier releases give no density for a given action.
    needs="stable-baselines>=2.7",
    symptom=WrongValue("a policy with variance 1 reports the density of one with variance e"),
    workaround="Run the policy's proba_distribution.neglogp(actions) in model.sess: the density is exp(-neglogp)",
    note="Issue 1059 is a second slip in the same formula, fixed with it.",
)
def test_gaussian_density_wrong(control):
    import numpy as np

    model = algorithm("A2C")("MlpPolicy", gym_env("Pendulum-v0"))
    observations = np.zeros((len(OFFSETS), 3))
    mean, deviation = model.action_probability(observations)
    assert np.all(deviation == 1)
    actions = mean + np.reshape(OFFSETS, (-1, 1))
    with trigger():
        if control:
            with model.graph.as_default():
                neglogp = model.step_model.proba_distribution.neglogp(actions.astype(np.float32))
            densities = np.exp(-model.sess.run(neglogp, {model.step_model.obs_ph: observations}))
        else:
            densities = model.action_probability(observations, actions=actions)

    def has_variance(variance):
        return lambda actual: np.allclose(actual, normal(np.array(OFFSETS), variance))

    compare(densities.ravel().tolist(), right=has_variance(1), wrong=has_variance(math.e))


def normal(offset, variance):
    return math.e ** (-(offset**2) / (2 * variance)) / (2 * math.pi * variance) ** 0.5
