"""A seeded simulation of how often a bisection blames the wrong revision."""

import random

import pytest

from repro.judging.bisection import bisect

POINTS = [str(number) for number in range(16)]


def simulated(draw, rates):
    return bisect(POINTS, lambda points: ["bug" if draw.random() < rates[int(one)] else "pass" for one in points])


@pytest.mark.parametrize("rate", [0.05, 0.2, 0.5, 0.8])
def test_where_nothing_changes_nothing_is_blamed(rate):
    draw = random.Random(0)
    assert sum(simulated(draw, [rate] * 16).status == "confirmed" for _ in range(4000)) < 4


@pytest.mark.parametrize("rates", [[0.5] * 11 + [0] * 5, [0] * 11 + [0.5] * 5], ids=["fixed", "appeared"])
def test_a_change_in_an_intermittent_bug_is_found(rates):
    draw = random.Random(0)
    found = [simulated(draw, rates) for _ in range(2000)]
    blamed = [one.boundary.after for one in found if one.status == "confirmed"]
    assert blamed.count("11") > 0.95 * 2000 and len(blamed) - blamed.count("11") < 2


def test_points_with_the_same_code_are_run_as_one():
    run = []
    found = bisect(POINTS, lambda points: [run.append(one) or "bug" for one in points], identity=lambda _: "same")
    assert (found.status, len(run)) == ("equal ends", 1)
