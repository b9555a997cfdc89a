"""A last minibatch of one step turns the weights of MaskablePPO and RecurrentPPO into NaN."""

import math

from repro import WrongValue, case, compare, trigger

from ._support import small_ppo, toy_env, weights


@case(
    "DLR-RM/stable-baselines3#325",
    needs="sb3-contrib",
    symptom=WrongValue("the share of the weights that are NaN after one rollout"),
    params={"algo": ["MaskablePPO", "RecurrentPPO"]},
    workaround="Choose a batch_size that divides n_steps * n_envs",
    note="The report is about PPO, which stable-baselines3 1.6.1 fixed. These two have their own copies of that line.",
)
def test_last_minibatch_of_one(algo, control):
    model = small_ppo(algo, toy_env(), n_steps=9, batch_size=3 if control else 4)
    before = weights(model)
    with trigger():
        model.learn(9)
    after = weights(model)
    compare(sum(map(math.isnan, after)) / len(after), right=0, wrong=1)
    assert after != before
