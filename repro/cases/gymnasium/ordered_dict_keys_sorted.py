"""A Dict space sorts the keys of an OrderedDict, which reorders flattened observations."""

from collections import OrderedDict

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1290",
    needs="gymnasium",
    symptom=WrongValue("the flattened values come in alphabetical order"),
    reporter={"gymnasium": "1.0.0"},
    workaround="Pass a list of (key, space) pairs",
)
def test_ordered_dict_keys_sorted(control):
    from gymnasium.spaces import Box, Dict, flatten

    pairs = [("speed", Box(0, 9)), ("angle", Box(0, 9))]
    with trigger():
        space = Dict(pairs if control else OrderedDict(pairs))
    compare(flatten(space, {"speed": [1], "angle": [2]}).tolist(), right=[1, 2], wrong=[2, 1])
