"""An integer Box with infinite limits says that it is bounded."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#2629",
    needs="gym>=0.13.1",
    symptom=WrongValue("the infinite entries count as bounded"),
    control="The Box holds floats",
)
def test_integer_box_claims_bounds(control):
    import numpy as np
    from gym.spaces import Box

    low, high = np.array([-np.inf, 0]), np.array([5, np.inf])
    with trigger():
        space = Box(low, high, dtype=np.float64 if control else np.int64)
    compare(
        {"below": space.bounded_below.tolist(), "above": space.bounded_above.tolist()},
        right={"below": [False, True], "above": [True, False]},
        wrong={"below": [True, True], "above": [True, True]},
    )
