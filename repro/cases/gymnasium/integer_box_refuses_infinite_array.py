"""An int64 Box cannot be made from an array of upper bounds that holds inf."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#1699",
    needs="gymnasium",
    symptom=Raises(
        "ValueError", r"less than or equal to high.*-9223372036854775808", inside="gymnasium.spaces.box:__init__"
    ),
)
def test_integer_box_refuses_infinite_array():
    import numpy as np
    from gymnasium.spaces import Box

    with trigger():
        space = Box(np.zeros(2), np.array([5, np.inf]), dtype=np.int64)
    assert np.array([5, 2**62]) in space
    assert np.array([6, 0]) not in space
