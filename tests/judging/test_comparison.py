"""The decision of `check`, with no process: properties, and a seeded simulation of its error rates."""

import random
from functools import cache

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_results import cell

from repro.judging import repeats
from repro.judging.comparison import Pair, decide, gather_others, gather_own
from repro.judging.failures import OUT_OF_MEMORY

run = cache(lambda verdict: cell("1.0", verdict))


def pair(before, after, name="cell"):
    return Pair(name, [run(verdict) for verdict in before], [run(verdict) for verdict in after])


def simulated(draw, base_rate, head_rate, cells=1, least_rounds=1):
    def run_round(pairs):
        for one in pairs:
            one.before.append(run("bug" if draw.random() < base_rate else "pass"))
            one.after.append(run("bug" if draw.random() < head_rate else "pass"))

    own = [Pair(str(number)) for number in range(cells)]
    run_round(own)
    gather_own(own, run_round, least_rounds)
    return decide(own, [], least_rounds=least_rounds).outcome, own


def exact_chance_of_being_shown(rate):
    """That one side fails often enough while the other, which is the same, never does."""
    chance, alive = 0.0, {0: 1.0}
    for rounds in range(1, repeats.MOST_ROUNDS + 1):
        alive = {
            count: (alive.get(count, 0) * (1 - rate) + alive.get(count - 1, 0) * rate) * (1 - rate)
            for count in range(rounds + 1)
        }
        for count in [count for count in alive if repeats.is_shown([True] * count + [False] * (rounds - count))]:
            chance += alive.pop(count)
    return chance


def test_at_no_failure_rate_is_a_change_that_does_nothing_shown_once_in_3000_times():
    assert 4**-6 < max(exact_chance_of_being_shown(rate / 200) for rate in range(201)) < 1 / 3000


@pytest.mark.parametrize(("rate", "cells"), [(0.2, 1), (0.35, 1), (0.5, 1), (0.65, 1), (0.9, 1), (0.3, 3)])
def test_a_change_that_does_nothing_seldom_closes_or_breaks(rate, cells):
    draw = random.Random(0)
    outcomes = [simulated(draw, rate, rate, cells)[0] for _ in range(10_000)]
    assert outcomes.count("closes") < 10 and outcomes.count("breaks") < 10


def test_a_real_fix_of_a_bug_that_shows_in_half_of_the_runs_closes():
    draw = random.Random(0)
    assert sum(simulated(draw, 0.5, 0)[0] == "closes" for _ in range(2000)) > 0.97 * 2000


@pytest.mark.parametrize(("rates", "outcome"), [((1, 0), "closes"), ((0, 1), "breaks")])
@pytest.mark.parametrize(("asked", "rounds"), [(1, 6), (50, 50)])
def test_a_steady_difference_takes_six_rounds_or_as_many_as_were_asked(rates, outcome, asked, rounds):
    found, (own,) = simulated(random.Random(0), *rates, least_rounds=asked)
    assert (found, len(own.before), len(own.after)) == (outcome, rounds, rounds)


def test_of_the_other_cases_one_that_is_shown_broken_is_enough():
    def run_round(pairs):
        for one in pairs:
            one.before.append(run("bug" if one.name == "unsteady" else "pass"))
            one.after.append(run("other"))

    others = [pair(["pass"], ["other"], name) for name in ("unsteady", "first", "second")]
    gather_others(others, run_round)
    assert [len(one.before) for one in others] == [2, 6, 1]
    decision = decide([pair(["pass"], ["pass"])], others)
    assert decision.outcome == "breaks" and "first, second" in decision.reason and "unsteady" not in decision.reason


VERDICTS = ["pass", "bug", "other", "blocked", "error", "n/a"]
rounds = st.lists(st.tuples(st.sampled_from(VERDICTS), st.sampled_from(VERDICTS)), min_size=1, max_size=3)
pairs = st.builds(lambda some, times: pair(*zip(*(some * times), strict=True)), rounds, st.sampled_from([1, 6, 12]))
steady = st.sampled_from([("bug", "pass"), ("pass", "pass")]).map(lambda one: pair([one[0]] * 6, [one[1]] * 6))
own_cells, other_cells = st.lists(steady | pairs, min_size=1, max_size=3), st.lists(steady | pairs, max_size=3)


def verdicts(runs):
    return [one.verdict for one in runs]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(own_cells, other_cells, st.booleans())
def test_closes_and_breaks_have_to_be_earned(own, others, differ):
    outcome = decide(own, others, differ).outcome
    every = [*own, *others]
    if outcome == "closes":
        showing = [one for one in own if "bug" in verdicts(one.before)]
        assert differ and showing
        assert all(verdicts(one.before).count("bug") >= 6 and set(verdicts(one.after)) == {"pass"} for one in showing)
        assert all("error" not in verdicts(one.before + one.after) for one in every)
        assert all(set(verdicts(one.after)) == {"pass"} for one in every if set(verdicts(one.before)) == {"pass"})
    if outcome == "breaks":
        assert differ
        assert any(
            set(verdicts(one.before)) == {"pass"} and len(one.after) - verdicts(one.after).count("pass") >= 6
            for one in every
        )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(own_cells, other_cells, st.randoms(use_true_random=False))
def test_the_order_of_cells_does_not_matter_and_a_break_comes_first(own, others, draw):
    outcome = decide(own, others).outcome
    assert decide(draw.sample(own, len(own)), draw.sample(others, len(others))).outcome == outcome
    assert decide(own, [*others, pair(["pass"] * 6, ["other"] * 6)]).outcome == "breaks"


def test_a_bug_seen_even_once_on_the_head_is_not_closed():
    fixed = pair(["bug"] * 6, ["pass"] * 6, "fixed")
    unsteady = pair(["pass", "other"], ["bug", "pass"], "unsteady")
    assert decide([fixed, unsteady], []).outcome == "partial"


def test_a_bug_that_is_left_in_one_cell_and_shows_half_of_the_time_is_found():
    draw = random.Random(0)

    def outcome():
        def run_round(pairs):
            for one in pairs:
                one.before.append(run("bug" if one is own[0] or draw.random() < 0.5 else "pass"))
                one.after.append(run("bug" if one is own[1] and draw.random() < 0.5 else "pass"))

        own = [Pair("fixed"), Pair("left")]
        run_round(own)
        gather_own(own, run_round)
        return decide(own, []).outcome

    assert sum(outcome() == "closes" for _ in range(10_000)) < 10


def test_the_search_for_an_unseen_bug_keeps_to_its_time():
    def run_round(pairs):
        for one in pairs:
            one.before.append(msgspec.structs.replace(run("pass"), seconds=float(one.name)))
            one.after.append(run("pass"))

    own = [Pair(seconds) for seconds in ("9", "1", "3")]
    run_round(own)
    gather_own(own, run_round, search_seconds=5)
    assert [len(one.before) for one in own] == [1, 6, 6]


def test_a_neighbour_that_needs_too_much_memory_matters_only_if_the_base_did_not():
    starved, fixed = msgspec.structs.replace(run("error"), detail=OUT_OF_MEMORY), pair(["bug"] * 6, ["pass"] * 6)
    assert decide([fixed], [Pair("large", [starved], [starved])]).outcome == "closes"
    assert decide([fixed], [Pair("large", [run("pass")], [starved])]).outcome == "cannot-tell"
