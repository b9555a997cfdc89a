"""After Tuple.seed(), equal subspaces always draw equal values."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#2166",
    needs="gym>=0.11",
    symptom=WrongValue("draws of 20 in which both subspaces agree"),
    workaround="Seed each subspace with its own number",
)
def test_tuple_seed_shared(control):
    from gym.spaces import Discrete, Tuple

    def draws():
        pair = Tuple([Discrete(10**9), Discrete(10**9)])
        pair.seed(0)
        if control:
            for number, subspace in enumerate(pair.spaces):
                subspace.seed(number)
        return [pair.sample() for _ in range(20)]

    with trigger():
        drawn = draws()
    compare(sum(left == right for left, right in drawn), right=0, wrong=20)
    assert draws() == drawn
