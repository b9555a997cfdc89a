"""predict() returns continuous actions outside the action space."""

from repro import WrongValue, case, compare, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#147",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("an action is below the lower bound of 0"),
    workaround="Clip the predicted actions to the space's bounds",
    reporter={"stable-baselines": "2.3.0", "tensorflow": "1.12.0", "gym": "0.10.9"},
)
def test_predict_outside_bounds(control):
    import numpy as np

    space = box(1, low=0.0, high=1.0)
    model = algorithm("PPO1")("MlpPolicy", vectorized(lambda: toy_env(action_space=space)))
    # An untrained policy is an odd function, so one of two opposite observations gives a negative mean.
    observations = np.array([[1.0, 1.0], [-1.0, -1.0]])
    with trigger():
        actions, _ = model.predict(observations, deterministic=True)
    if control:
        actions = np.clip(actions, space.low, space.high)
    mean = float(model.policy_pi.step(observations, deterministic=True)[0].max())
    assert 0 < mean < 1
    compare(sorted(actions.ravel().tolist()), right=[0, mean], wrong=[-mean, mean])
