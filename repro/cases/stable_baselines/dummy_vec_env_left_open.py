"""DummyVecEnv.close() leaves its environments open."""

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env
from ._support import vectorized


@case(
    "hill-a/stable-baselines#197",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("no environment was closed"),
    workaround="Close each environment in env.envs",
    reporter={"stable-baselines": "2.4.0", "tensorflow": "1.12.0"},
)
def test_dummy_vec_env_left_open(control):
    env = vectorized(toy_env, count=2)
    with trigger():
        for target in env.envs if control else [env]:
            target.close()
    compare([inner.closed for inner in env.envs], right=[True, True], wrong=[False, False])
