"""An int8 Box never draws the two lowest and the two highest values of its dtype."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1666",
    needs="gymnasium",
    symptom=WrongValue("the values that 10,000 draws leave out"),
    workaround="Sample from an int16 Box with the same bounds, and cast the result",
)
def test_int8_box_skips_extremes(control):
    import numpy as np
    from gymnasium.spaces import Box

    space = Box(-128, 127, (10000,), np.int16 if control else np.int8, seed=0)
    with trigger():
        drawn = space.sample().astype(np.int8).tolist()
    compare(sorted(set(range(-128, 128)) - set(drawn)), right=[], wrong=[-128, -127, 126, 127])
