"""Comparing MultiDiscrete spaces of different lengths raises ValueError."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#1044",
    needs="gymnasium",
    symptom=Raises("ValueError", "could not be broadcast together", inside="gymnasium.spaces.multi_discrete:__eq__"),
    reporter={"gymnasium": "0.28.1"},
)
def test_multidiscrete_comparison_raises():
    from gymnasium.spaces import MultiDiscrete

    with trigger():
        equal = MultiDiscrete([5, 5]) == MultiDiscrete([5, 5, 5])
    assert equal is False
    assert MultiDiscrete([5, 5]) == MultiDiscrete([5, 5])
