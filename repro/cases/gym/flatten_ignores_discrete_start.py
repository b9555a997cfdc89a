"""flatten() fails on a Discrete space that does not start at zero."""

from repro import Raises, case, trigger


@case(
    "openai/gym#2644",
    needs="gym>=0.22",
    symptom=Raises("IndexError", r"index -?\d+ is out of bounds", inside="gym.spaces.utils:_flatten_discrete"),
)
def test_flatten_ignores_discrete_start():
    from gym.spaces import Discrete, flatten, unflatten

    space = Discrete(4, start=10)
    with trigger():
        one_hot = flatten(space, 12)
    assert one_hot.tolist() == [0, 0, 1, 0]
    assert unflatten(space, one_hot) == 12
