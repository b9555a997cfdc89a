"""Two training runs with the same seed end with different weights."""

from repro import WrongValue, case, compare, trigger

from ._keywords import accepted
from ._support import algorithm, gym_env, weights


def trained_weights(seed):
    env = gym_env("CartPole-v1")
    env.envs[0].seed(seed)
    ppo1 = algorithm("PPO1")
    # Release 2.9.0 moved the seed from learn() to the constructor, and promises equal runs on one thread only.
    seeding = accepted(ppo1, seed=seed, n_cpu_tf_sess=1)
    model = ppo1("MlpPolicy", env, timesteps_per_actorbatch=8, optim_batchsize=8, optim_epochs=1, **seeding)
    untrained = weights(model)
    model.learn(8, **accepted(model.learn, seed=seed))
    assert weights(model) != untrained
    return weights(model)


@case(
    "hill-a/stable-baselines#145",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("the largest difference between the two runs' weights is far above rounding"),
    reporter={"stable-baselines": "2.3.0", "tensorflow": "1.12.0", "gym": "0.10.9"},
)
def test_same_seed_other_weights():
    import numpy as np

    first = trained_weights(seed=100)
    with trigger():
        second = trained_weights(seed=100)
    compare(float(np.abs(np.subtract(first, second)).max()), right=0, wrong=lambda gap: gap > 0.01)
    assert np.abs(np.subtract(first, trained_weights(seed=101))).max() > 0.01
