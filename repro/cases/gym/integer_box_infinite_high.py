"""An integer Box with high=inf gets a huge negative upper bound."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#1929",
    needs="gym",
    symptom=WrongValue("the upper bound overflows"),
    workaround="Give a large finite bound, such as 2**62",
)
def test_integer_box_infinite_high(control):
    import numpy as np
    from gym.spaces import Box

    with trigger():
        counts = Box(0, 2**62 if control else np.inf, (1,), dtype=np.int64)
    compare(counts.high.item(), right=lambda high: high >= 2**62, wrong=-(2**63))
    assert counts.contains(np.array([7]))
    assert not counts.contains(np.array([-7]))
