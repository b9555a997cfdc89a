import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import SCRIPT, library

from repro.judging.bisection import narrow, usable_ends

FIXED, BROKEN = library(planted=""), "import a_missing_module\n"


def search(verdicts):
    probed = set()

    def probe(points):
        probed.update(points)
        return [verdicts[int(point)] for point in points]

    line = usable_ends([str(number) for number in range(len(verdicts))], probe)
    differ = len(line) > 1 and len(set(probe([line[0], line[-1]]))) == 2
    return (narrow(line, probe) if differ else None), len(probed)


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 500), st.integers(1, 500), st.permutations(["pass", "bug"]))
def test_it_takes_log_n_probes(old, new, order):
    boundary, probes = search([order[0]] * old + [order[1]] * new)
    assert (boundary.before, boundary.after, boundary.hidden_by) == (str(old - 1), str(old), [])
    assert probes <= math.ceil(math.log2(old + new)) + 2


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(0, 40))
def test_it_finds_the_tightest_range_among_unusable_points(usable, change):
    verdicts = [("bug" if number < change else "pass") if runs else "blocked" for number, runs in enumerate(usable)]
    boundary, _ = search(verdicts)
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


@pytest.mark.parametrize("target", ["bug.py", "train_twice"])
@pytest.mark.parametrize(
    ("across", "expected"),
    [("toylib>=1.5", (0, "1.10", "1.11")), ("toylib<=1.8", (0, "1.2", "1.3")), ("toylib", (1, None, None))],
)
def test_releases(project, target, across, expected):
    project.write("bug.py", SCRIPT)
    code, found = project.json("bisect", target, f"--across={across}")
    assert (code, found["before"], found["after"]) == expected


def bisect(project, repo, base):
    before = repo.state()
    code, found = project.json("bisect", "train_twice", f"--source={repo.folder}", f"--base={base}", "--head=main")
    assert repo.state() == before
    return code, found["before"], found["after"]


def test_commits_through_a_merge_and_past_unusable_ones(project, repo):
    base = repo.commit(library())
    repo.git("switch", "--quiet", "--create", "topic")
    commits = [repo.commit(code) for code in (library(), BROKEN, BROKEN, library(), FIXED, FIXED)]
    repo.git("switch", "--quiet", "main")
    repo.commit(readme="meanwhile")
    repo.git("merge", "--quiet", "--no-edit", "topic")
    repo.commit(readme="later")
    assert bisect(project, repo, base) == (0, commits[3], commits[4])


def test_a_regression_that_only_the_merge_has(project, repo):
    base = repo.commit(FIXED)
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit(notes="harmless")
    repo.git("switch", "--quiet", "main")
    before = repo.commit(readme="harmless")
    repo.git("merge", "--quiet", "--no-commit", "topic")
    merge = repo.commit(library())
    assert bisect(project, repo, base) == (0, before, merge)


def test_unusable_commits_that_hide_the_change(project, repo):
    commits = [repo.commit(code) for code in (library(), library(), BROKEN, BROKEN, FIXED)]
    assert bisect(project, repo, commits[0]) == (3, commits[1], commits[4])
