import math

from hypothesis import given, settings
from hypothesis import strategies as st

from repro.judging.search import narrow, usable_ends


def search(verdicts, width=1):
    probed = set()

    def probe(points):
        probed.update(points)
        return [verdicts[int(point)] for point in points]

    line = usable_ends([str(number) for number in range(len(verdicts))], probe)
    differ = len(line) > 1 and len(set(probe([line[0], line[-1]]))) == 2
    return (narrow(line, probe, width) if differ else None), len(probed)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 500), st.integers(1, 500), st.permutations(["pass", "bug"]))
def test_it_takes_log_n_probes(old, new, order):
    boundary, probes = search([order[0]] * old + [order[1]] * new)
    assert (boundary.before, boundary.after, boundary.hidden_by) == (str(old - 1), str(old), [])
    assert probes <= math.ceil(math.log2(old + new)) + 2


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(0, 40), st.integers(1, 8))
def test_it_finds_the_tightest_range_among_unusable_points(usable, change, width):
    verdicts = [("bug" if number < change else "pass") if runs else "blocked" for number, runs in enumerate(usable)]
    boundary, _ = search(verdicts, width)
    if {"bug", "pass"} <= set(verdicts):
        last_bug = max(number for number, verdict in enumerate(verdicts) if verdict == "bug")
        assert (int(boundary.before), int(boundary.after)) == (last_bug, verdicts.index("pass"))
    else:
        assert boundary is None


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 500), st.integers(41, 500), st.integers(0, 500))
def test_long_unusable_ends_are_not_walked(before, usable, after):
    boundary, probes = search(["blocked"] * before + ["bug"] * usable + ["other"] * after)
    assert boundary is None and probes <= 4 * math.log2(before + usable + after) + 4


def test_more_cores_take_fewer_steps():
    steps = []

    def probe(points):
        steps.append(len(points))
        return ["bug" if int(point) < 400 else "pass" for point in points]

    assert narrow([str(number) for number in range(700)], probe, width=2)[:2] == ("399", "400")
    assert max(steps) == 2 and len(steps) <= 1 + math.ceil(math.log(700, 3))
