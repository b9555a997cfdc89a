"""The search among the changes between two environments."""

import random
from itertools import combinations

import pytest

from repro.judging.culprits import culprits

CHANGES = [f"package{number}" for number in range(9)]


@pytest.mark.parametrize("old", ["pass", "bug"])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_it_names_one_or_two_and_never_a_part_of_three(old, size):
    new = {"pass": "bug", "bug": "pass"}[old]
    for guilty in combinations(CHANGES, size):
        found = culprits(CHANGES, lambda mixes: [new if mix.issuperset(guilty) else old for mix in mixes], old)  # noqa: B023
        assert found == (list(guilty) if size < 3 else [])


def test_the_search_grows_with_the_logarithm():
    changes, seen = [str(number) for number in range(1000)], set()

    def sample(mixes):
        seen.update(mixes)
        return ["bug" if "700" in mix else "pass" for mix in mixes]

    assert culprits(changes, sample, "pass") == ["700"] and len(seen) <= 14


def test_a_bug_that_comes_by_chance_blames_nothing():
    draw = random.Random(0)
    runs = (culprits(CHANGES, lambda mixes: [draw.choice(["bug", "pass"]) for _ in mixes], "pass") for _ in range(3000))
    assert sum(map(bool, runs)) < 3


def test_a_release_that_only_installs_with_another_change_is_named_with_that():
    def verdict(mix):
        return "pass" if "numpy" not in mix else "bug" if "python" in mix else "blocked"

    assert culprits(["python", "a", "numpy", "b"], lambda mixes: list(map(verdict, mixes)), "pass") == [
        "python",
        "numpy",
    ]
