"""`key in space.keys()` is false for every key of a Dict space."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#579",
    needs="gymnasium",
    symptom=WrongValue("the names that are found among the keys"),
    workaround="Ask space.spaces instead",
)
def test_dict_keys_deny_membership(control):
    from gymnasium.spaces import Dict, Discrete

    space = Dict(gear=Discrete(5), lane=Discrete(3))
    with trigger():
        keys = space.spaces if control else space.keys()
        found = [name for name in ["gear", "fuel", "lane"] if name in keys]
    compare(found, right=["gear", "lane"], wrong=[])
