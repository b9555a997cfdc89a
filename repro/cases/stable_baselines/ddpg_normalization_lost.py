"""A loaded DDPG model has lost its observation statistics and acts differently."""

from repro import WrongValue, case, compare, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#228",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("the running mean is back at zero and the actions differ"),
)
def test_ddpg_normalization_lost():
    import numpy as np

    observations = np.random.RandomState(0).uniform(2, 4, (8, 2))

    def state(model):
        actions, _ = model.predict(observations, deterministic=True)
        return {"mean": model.sess.run(model.obs_rms.mean).tolist(), "actions": actions.ravel().tolist()}

    env = vectorized(lambda: toy_env(box(2, low=2.0, high=4.0), box(1)))
    model = algorithm("DDPG")("MlpPolicy", env, normalize_observations=True)
    model.learn(10)
    saved = state(model)
    assert min(saved["mean"]) > 1
    with trigger():
        model.save("model.pkl")
        loaded = algorithm("DDPG").load("model.pkl")
    compare(state(loaded), right=saved, wrong=lambda got: got["mean"] == [0, 0] and got["actions"] != saved["actions"])
