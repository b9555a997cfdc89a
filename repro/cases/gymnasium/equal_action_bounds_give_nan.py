"""RescaleAction accepts equal bounds, and then sends NaN to the env."""

from repro import WrongValue, case, compare, refused, trigger


@case(
    "Farama-Foundation/Gymnasium#1665",
    needs="gymnasium",
    symptom=WrongValue("the observation after one step is NaN"),
)
def test_equal_action_bounds_give_nan():
    import gymnasium
    import numpy as np

    def observe(low, high):
        env = gymnasium.wrappers.RescaleAction(gymnasium.make("Pendulum-v1"), low, high)
        env.reset(seed=0)
        return env.step(np.ones(1, np.float32))[0]

    assert np.isfinite(observe(0.0, 1.0)).all()
    with trigger(), refused(gymnasium.error.InvalidBound, "smaller|equal"):
        compare(bool(np.isnan(observe(1.0, 1.0)).any()), right=False, wrong=True)
