"""Equal Dict spaces with keys of mixed types flatten in different orders."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#3023",
    # Earlier releases refuse keys of mixed types.
    needs="gym>=0.22",
    symptom=WrongValue("the spaces are equal, but their flat forms are not"),
    workaround="Use only strings as keys",
    note="From 0.25.2 the orders still differ, but the spaces no longer compare equal.",
)
def test_equal_dicts_flatten_differently(control):
    from gym.spaces import Dict, Discrete, flatten

    number = "0" if control else 0
    first = Dict({number: Discrete(2), "name": Discrete(2)})
    second = Dict({"name": Discrete(2), number: Discrete(2)})
    with trigger():
        flat = [flatten(space, {number: 0, "name": 1}).tolist() for space in (first, second)]
    assert all(form in ([1, 0, 0, 1], [0, 1, 1, 0]) for form in flat)
    # Either cure will do: one order for both spaces, or no longer calling them equal.
    compare((first == second, flat[0] == flat[1]), right=lambda both: both[0] == both[1], wrong=(True, False))
