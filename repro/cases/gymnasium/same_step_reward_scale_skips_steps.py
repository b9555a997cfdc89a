"""With same-step autoreset, NormalizeReward leaves out the first reward of each later episode."""

from repro import WrongValue, case, compare, trigger

from ._episodes import cartpoles, returns_counted


@case(
    "Farama-Foundation/Gymnasium#1668",
    needs="gymnasium>=1.1",
    symptom=WrongValue("the number of returns in the statistics after each step"),
    note="The report also says that a running return outlives its episode, which this case does not check.",
)
def test_same_step_reward_scale_skips_steps():
    from gymnasium.vector import AutoresetMode
    from gymnasium.wrappers.vector import NormalizeReward

    envs = NormalizeReward(cartpoles(2, autoreset_mode=AutoresetMode.SAME_STEP))
    envs.reset(seed=0)
    with trigger():
        counts = returns_counted(envs, steps=6)
    compare(counts, right=[1, 2, 3, 4, 5, 6], wrong=[1, 2, 2, 3, 3, 4])
