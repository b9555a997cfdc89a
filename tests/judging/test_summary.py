import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_results import BASE, GYM, RELEASES, cell, results, row

from repro.judging.history import History
from repro.judging.summary import NO_FIX, summarize
from repro.model.results import CaseInfo


def summary(cells, **info):
    (only,) = summarize(results(cells, **info))
    return only


@pytest.mark.parametrize(
    ("letters", "affected", "fix"),
    [
        ("pbbpp", "1.1.0 to 1.1.1", "fixed in 1.2.0"),
        ("nnbbb", "1.1.1 to 1.10.0", NO_FIX),
        ("bb-bb", "1.0.0 to 1.1.0, 1.2.0 to 1.10.0", NO_FIX),
        ("bxbpp", "1.0.0, 1.1.1", "fixed in 1.2.0"),
        ("-b---", "1.1.0", "later releases were not run"),
        ("b-ppp", "1.0.0", "passes in 1.1.1; not run on 1.1.0"),
        ("bbxop", "1.0.0 to 1.1.0", "passes in 1.10.0; blocked on 1.1.1; other on 1.2.0"),
        ("bbboo", "1.0.0 to 1.1.1", "fix not known; other on 1.2.0 to 1.10.0"),
        ("bbbbe", "1.0.0 to 1.2.0", "fix not known; error on 1.10.0"),
        ("bbbnn", "1.0.0 to 1.1.1", f"{NO_FIX}; n/a on 1.2.0 to 1.10.0"),
        ("bbbn-", "1.0.0 to 1.1.1", "fix not known; n/a on 1.2.0; not run on 1.10.0"),
        ("bppbb", "1.0.0, 1.2.0 to 1.10.0", "came back in 1.2.0; no later release has the fix"),
        ("bpbpp", "1.0.0, 1.1.1", "fixed in 1.2.0"),
        ("pp--x", "none seen; passes on 1.0.0 to 1.1.0; some cells are blocked", "fix not known"),
        ("xxo--", "not known; every cell is blocked or other", "fix not known"),
    ],
)
def test_says_what_the_cells_show(letters, affected, fix):
    found = summary(row(letters))
    assert (found.affected, found.fix) == (affected, fix)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("pbbbpoxnfe-", min_size=5, max_size=5).filter(lambda letters: "b" in letters))
def test_claims_no_more_than_was_run(letters):
    found = summary(row(letters))
    claimed = []
    for part in found.affected.split(", "):
        ends = [RELEASES.index(version) for version in part.split(" to ")]
        claimed += range(ends[0], ends[-1] + 1)
    assert claimed == [place for place, letter in enumerate(letters) if letter == "b"]
    later = letters.rpartition("b")[2]
    assert ("has the fix" in found.fix) == (set(later) <= {"n"})
    assert ("fixed in" in found.fix) == later.startswith("p")


def test_without_the_list_of_releases_there_is_no_range_and_no_first_fix():
    made = results(row("bb-p-") + row("----b", case="open"))
    made.releases = {}
    assert [(one.affected, one.fix) for one in summarize(made)] == [
        ("1.0.0, 1.1.0", "passes in 1.2.0"),
        ("1.10.0", "fix not known"),
    ]


@pytest.mark.parametrize(
    ("later", "fix"),
    [("-", "not run"), ("x", "blocked"), ("o", "other")],
)
def test_a_fix_must_pass_wherever_the_bug_was(later, fix):
    cells = row("---bp", params={"algo": "A"}) + row(f"---b{later}", params={"algo": "B"})
    assert summary(cells).fix == f"fix not known; partly pass, partly {fix} on 1.10.0"


def test_a_pass_on_another_axis_value_is_no_fix():
    cells = row("---b-", pins={"gym": "0.1.0"}) + row("----p", pins={"gym": "0.3.0"})
    assert summary(cells, varies=["gym"]).fix == "later releases were not run"


def on_gyms(*lines):
    return [one for gym, letters in zip(GYM, lines, strict=True) for one in row(letters, pins={"gym": gym})]


@pytest.mark.parametrize(
    ("lines", "affected"),
    [
        (["bbppp"] * 4, "1.0.0 to 1.1.0"),
        (["ppppp", "bbppp", "bbppp", "bbppp"], "1.0.0 to 1.1.0 with gym 0.1.1 to 0.3.0"),
        (["ppppp", "bbppp", "-----", "bbppp"], "1.0.0 to 1.1.0 with gym 0.1.1, 0.3.0"),
        (["bpppp", "bpppp", "bpppp", "bbppp"], "1.0.0; 1.1.0 with gym 0.3.0"),
        (["bpppp", "pbppp", "ppbpp", "pppbp"], "1.0.0 to 1.2.0, depending on gym"),
    ],
)
def test_names_the_axis_that_decides(lines, affected):
    assert summary(on_gyms(*lines), varies=["gym"]).affected == affected


def test_names_the_parameters_that_decide():
    cells = row("bbppp", params={"algo": "A"}) + row("ppppp", params={"algo": "B"})
    assert summary(cells).affected == "1.0.0 to 1.1.0 (seen for A)"


def test_old_files_that_no_release_reads():
    cells = row("---bb", params={"writer": "1.2.0"}) + row("---pp", params={"writer": "1.10.0"})
    found = summary(cells)
    assert (found.affected, found.fix) == ("1.2.0 to 1.10.0 with files written by 1.2.0", f"{NO_FIX} for these files")


def test_a_sample_of_releases_implies_neither_patches_nor_missing_minors():
    assert History(BASE).ranges(BASE) == ["1.8.0 to 2.0.4", "2.6.2"]
    found = summary(row("bbbbpp", BASE, library="base", distilled=True), library="base", distilled=True)
    assert (found.affected, found.fix) == ("1.8.0 to 1.11.0 (one per minor)", "distilled: no fix to name")


def test_unknown_versions_are_sorted_and_never_joined():
    assert History().ranges(["1.10", "1.0.1", "1.9", "1.0", "1.0rc1"]) == ["1.0rc1", "1.0", "1.0.1", "1.9", "1.10"]


@pytest.mark.parametrize(
    ("controls", "proven"), [("ppxxx", True), ("p----", False), ("--ppp", False), ("po---", False)]
)
def test_a_workaround_needs_its_control_wherever_the_bug_shows(controls, proven):
    found = summary(row("bbppp") + row(controls, control=True), workaround="Reload")
    assert found.workaround == "Reload" * proven


def test_a_script_does_not_speak_for_releases_that_it_was_not_asked_to_try():
    assert summary(row("ppbbb", report=None), report=None).fix == "still fails in 1.10.0, the newest that ran"


def test_a_commit_is_not_a_release():
    found = summary([cell("a" * 40, "bug", kind="commit"), cell("1.10.0+" + "c" * 40, "pass", kind="patch")])
    assert (found.affected, found.fix) == ("commit aaaaaaaaaaaa", "passes on patch 1.10.0+cccccccccccc")


def test_each_form_of_a_case_has_its_own_summary():
    made = results(row("nnnnn") + row("b-----", BASE, library="base", distilled=True))
    made.cases.append(CaseInfo(case="crash", report=None, library="base", distilled=True))
    assert [(one.info.distilled, one.status) for one in summarize(made)] == [(False, "not run"), (True, "distilled")]
