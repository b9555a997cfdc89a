"""DummyVecEnv overwrites the observation that it returned one step earlier."""

import copy

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env


@case(
    "openai/baselines#418",
    needs="baselines>=0.1.5",
    module="baselines.common.vec_env.dummy_vec_env",
    symptom=WrongValue("a kept observation turns into the next one"),
    workaround="Deep-copy each observation before the next step",
    note="The report is a pull request.",
)
def test_dummy_vec_env_reuses_buffer(control):
    import numpy as np
    from baselines.common.vec_env.dummy_vec_env import DummyVecEnv

    env = DummyVecEnv([toy_env])
    env.reset()
    kept = env.step([0])[0]
    if control:
        kept = copy.deepcopy(kept)
    first = np.ravel(kept).tolist()
    with trigger():
        second = np.ravel(env.step([0])[0]).tolist()
    assert first != second
    compare(np.ravel(kept).tolist(), right=first, wrong=second)
