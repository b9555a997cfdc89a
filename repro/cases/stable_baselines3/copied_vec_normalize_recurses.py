"""Asking a copied VecNormalize for a missing attribute recurses without end."""

import copy

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#2146",
    needs="stable-baselines3",
    symptom=Raises("RecursionError", "maximum recursion depth", inside="stable_baselines3.*base_vec_env:__getattr__"),
    workaround="Call set_venv() on the copy before using it",
)
def test_copied_vec_normalize_recurses(control):
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    twin = copy.deepcopy(VecNormalize(make_vec_env("CartPole-v1"), clip_obs=3))
    if control:
        twin.set_venv(make_vec_env("CartPole-v1"))
    with trigger():
        found = hasattr(twin, "missing")
    assert not found
    assert twin.clip_obs == 3
