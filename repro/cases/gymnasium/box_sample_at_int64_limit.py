"""A Box whose upper bound is the largest int64 cannot be sampled."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#328",
    needs="gymnasium",
    symptom=Raises("ValueError", "high - low < 0", inside="gymnasium.spaces.box:sample"),
    workaround="Lower the bound by one",
)
def test_box_sample_at_int64_limit(control):
    import numpy as np
    from gymnasium.spaces import Box

    largest = np.iinfo(np.int64).max
    space = Box(0, largest - 1 if control else largest, (100,), dtype=np.int64, seed=0)
    with trigger():
        sample = space.sample()
    assert sample in space
    assert sample.max() > largest // 2
