"""A MultiDiscrete space with more than 128 choices overflows its samples."""

from repro import WrongValue, case, compare, trigger


@case("openai/gym#1204", needs="gym", symptom=WrongValue("the lowest and highest of 1,024 choices fit in a byte"))
def test_multidiscrete_samples_overflow():
    from gym.spaces import MultiDiscrete

    space = MultiDiscrete([1024] * 1000)
    with trigger():
        sample = space.sample()
    compare(
        (int(sample.min()), int(sample.max())),
        right=lambda ends: ends[0] >= 0 and 255 < ends[1] < 1024,
        wrong=lambda ends: ends[0] < 0 and ends[1] < 128,
    )
