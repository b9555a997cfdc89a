"""The vector NormalizeReward takes the step that only resets an env into its statistics."""

from repro import WrongValue, case, compare, trigger

from ._episodes import cartpoles, returns_counted


@case(
    "Farama-Foundation/Gymnasium#1451",
    needs="gymnasium>=1.0",
    symptom=WrongValue("the number of returns in the statistics after each step"),
)
def test_reward_scale_counts_reset_steps():
    from gymnasium.wrappers.vector import NormalizeReward

    envs = NormalizeReward(cartpoles(2))
    envs.reset(seed=0)
    with trigger():
        counts = returns_counted(envs, steps=5)
    # The third step only starts the second episode.
    compare(counts, right=[1, 2, 2, 3, 4], wrong=[1, 2, 3, 4, 5])
