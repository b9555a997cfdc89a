"""An integer Box overflows when its upper bound is infinite or the largest int64."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#1929",
    needs="gym",
    symptom=WrongValue("the upper bound or a sample is negative"),
    params={"high": ["inf", "largest"]},
    workaround="Give a large finite bound, such as 2**62",
    note="Pull request 2517 fixed only the infinite bound.",
    causes={"high - low < 0": "sample() still overflows when it adds 1 to the bound; its new generator refuses that"},
)
def test_integer_box_infinite_high(high, control):
    import numpy as np
    from gym.spaces import Box

    with trigger():
        if high == "inf":
            counts = Box(0, 2**62 if control else np.inf, (1,), dtype=np.int64)
            values = counts.high
        else:
            # Arrays, because early releases round a plain number through a float.
            counts = Box(np.zeros(100, int), np.full(100, 2**62 if control else 2**63 - 1), dtype=np.int64)
            values = counts.sample()
    compare(
        (int(values.min()), int(values.max())),
        right=lambda ends: ends[0] >= 0 and ends[1] > 2**61,
        wrong=lambda ends: ends[1] < 0,
    )
    assert counts.contains(np.full(counts.shape, 7))
    assert not counts.contains(np.full(counts.shape, -7))
