"""VecCheckNan fails on any observation that has more than one element."""

from repro import Raises, case, refused, trigger

from .._envs import box, toy_env
from ._support import vectorized


@case(
    "hill-a/stable-baselines#489",
    needs="stable-baselines>=2.6",
    module="stable_baselines.common.vec_env.vec_check_nan",
    symptom=Raises(
        "ValueError",
        "The truth value of an array with more than one element is ambiguous",
        inside="stable_baselines.common.vec_env.vec_check_nan:_check_val",
    ),
)
def test_check_nan_array_observation():
    import numpy as np
    from stable_baselines.common.vec_env import VecCheckNan

    env = VecCheckNan(vectorized(lambda: toy_env(box(2), box(2))), raise_exception=True)
    with trigger():
        observations = env.reset()
    assert observations.shape == (1, 2)
    with refused(ValueError, "found nan in actions"):
        env.step(np.array([[0.0, np.nan]]))
