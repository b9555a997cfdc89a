"""A model's seed gives every environment of its VecEnv the same seed."""

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#675",
    needs="stable-baselines>=2.9",
    symptom=WrongValue("all environments end with one seed"),
    workaround="After building the model, call env.env_method('seed', seed + i, indices=i) for each environment",
)
def test_vec_env_same_seed(control):
    env = vectorized(toy_env, count=3)
    with trigger():
        algorithm("A2C")("MlpPolicy", env, seed=7)
    if control:
        for index in range(3):
            env.env_method("seed", 7 + index, indices=index)
    compare([inner.seeds[-1] for inner in env.envs], right=[7, 8, 9], wrong=[9, 9, 9])
