"""SAC and TD3 store warm-up actions without scaling them to [-1, 1]."""

from repro import WrongValue, case, compare, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#573",
    needs="stable-baselines>=2.4",
    module="stable_baselines.sac",
    symptom=WrongValue("the replay buffer holds actions in the environment's scale"),
    params={"algo": ["SAC", "TD3"]},
    param_needs={"TD3": "stable-baselines>=2.7"},
)
def test_warmup_actions_unscaled(algo):
    import numpy as np

    env = toy_env(action_space=box(1, low=-10.0, high=10.0))
    model = algorithm(algo)("MlpPolicy", vectorized(lambda: env), learning_starts=100)
    with trigger():
        model.learn(8)
    taken = np.ravel(env.actions)
    stored = np.ravel([action for _, action, *_ in model.replay_buffer._storage])
    assert len(stored) == len(taken) == 8
    compare(stored.tolist(), right=lambda got: np.allclose(got, taken / 10, atol=1e-6), wrong=taken.tolist())
