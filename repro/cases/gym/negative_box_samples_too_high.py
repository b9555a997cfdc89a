"""An integer Box with negative bounds draws values above its upper bound."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#1729",
    needs="gym",
    symptom=WrongValue("the values drawn from -3 to -1 are shifted up"),
    reporter={"gym": "0.15.3"},
)
def test_negative_box_samples_too_high():
    import numpy as np
    from gym.spaces import Box

    # So many entries that one sample holds every value that can be drawn.
    space = Box(-3, -1, (1000,), dtype=np.int64)
    with trigger():
        sample = space.sample()
    compare(sorted(set(sample.tolist())), right=[-3, -2, -1], wrong=[-2, -1, 0])
