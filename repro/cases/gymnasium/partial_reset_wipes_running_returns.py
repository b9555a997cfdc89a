"""Resetting one env of a vector makes NormalizeReward forget the running returns of the others."""

from repro import WrongValue, case, compare, trigger

from ._episodes import cartpoles


@case(
    "Farama-Foundation/Gymnasium#1696",
    needs="gymnasium>=1.1",
    symptom=WrongValue("the running return of the env that was not reset"),
    workaround="Copy accumulated_reward before the reset, and put back the entries of the other envs",
)
def test_partial_reset_wipes_running_returns(control):
    from gymnasium.vector import AutoresetMode
    from gymnasium.wrappers.vector import NormalizeReward

    envs = NormalizeReward(cartpoles(2, 5, autoreset_mode=AutoresetMode.DISABLED), gamma=0.5)
    envs.reset(seed=0)
    envs.step([0, 0])
    ended = envs.step([0, 0])[3]
    assert ended.tolist() == [True, False]
    before = envs.accumulated_reward.copy()
    with trigger():
        envs.reset(options={"reset_mask": ended})
    if control:
        envs.accumulated_reward[~ended] = before[~ended]
    envs.step([0, 0])
    compare(float(envs.accumulated_reward[1]), right=1 + 0.5 + 0.25, wrong=1)
