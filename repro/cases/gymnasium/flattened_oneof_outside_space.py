"""A flattened OneOf sample is not in the flattened space."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1674",
    needs="gymnasium>=1.0",
    symptom=WrongValue("the sample's dtype, and whether the float32 space contains it"),
    workaround="Cast the sample to the flattened space's dtype",
)
def test_flattened_oneof_outside_space(control):
    import numpy as np
    from gymnasium.spaces import Box, OneOf, flatten, flatten_space

    space = OneOf([Box(0, 1, (1,)), Box(0, 1, (2,))])
    flat_space = flatten_space(space)
    with trigger():
        flat = flatten(space, (1, np.array([0.25, 0.5], np.float32)))
    if control:
        flat = flat.astype(flat_space.dtype)
    assert flat.tolist() == [1, 0.25, 0.5]
    compare((flat.dtype.name, flat in flat_space), right=("float32", True), wrong=("float64", False))
