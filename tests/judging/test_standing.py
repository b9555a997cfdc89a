"""Where picked versions stand with a case."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_results import BASE, RELEASES, results, row

from repro.judging.forms import forms_of
from repro.judging.standing import ABSENT, charts_of


def standing(cells, picks, **info):
    charts, _ = charts_of(forms_of(results(cells, **info)))
    return charts[0].standing(picks)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("pboxnfe-", min_size=5, max_size=5), min_size=3, max_size=3),
    st.sampled_from(["", "9.9", *RELEASES]),
    st.sampled_from(["", *BASE[:4]]),
)
def test_an_answer_rests_on_cells_that_ran_on_the_picks(rows, release, base):
    cells = [cell for letters, pin in zip(rows, BASE, strict=False) for cell in row(letters, pins={"base": pin})]
    found = standing(cells, {name: one for name, one in (("lib", release), ("base", base)) if one}, varies=["base"])
    own = {cell.verdict for cell in cells if cell.subject.id == release and base in ("", cell.pins["base"])}
    assert found.group != "clear" or own == {"pass"}
    bugs = sum(cell.subject.id == release and cell.verdict == "bug" for cell in cells)
    assert (found.group == "affected") == ("bug" in own and "pass" not in own and (bool(base) or bugs > 1))
    assert found.group not in ("affected", "depends") or found.remedies


@pytest.mark.parametrize(
    ("info", "picks", "group"),
    [
        ({"needs": ["python>=3.7"]}, {}, "depends"),
        ({"needs": ["python>=3.7"]}, {"python": "3.7"}, "affected"),
        ({"needs": ["python>=3.7"]}, {"python": "3.6"}, "unknown"),
        ({"needs": ["base<2"]}, {}, "affected"),
        ({"needs": ["base<2"]}, {"base": "not a version"}, "unknown"),
        ({"needs": ["base<2"], "varies": ["base"]}, {}, "depends"),
        ({"hides": ["mpi"]}, {}, "depends"),
        ({"hides": ["mpi"]}, {"mpi": ABSENT}, "affected"),
        ({"hides": ["mpi"]}, {"mpi": "3.0"}, "unknown"),
    ],
)
def test_a_bug_is_yours_only_where_the_case_s_needs_hold(info, picks, group):
    cells = row("bbbbb", pins={"base": "1.8.0"}) + row("bbbbb", pins={"base": "1.9.0"})
    assert standing(cells, {"lib": "1.2.0", **picks}, **info).group == group


def test_a_pass_needs_all_the_parameters_that_the_release_has():
    cells = row("ppppp", params={"algo": "A"}) + row("n-ppb", params={"algo": "B"})
    groups = [standing(cells, {"lib": one}, params={"algo": ["A", "B"]}).group for one in RELEASES]
    assert groups == ["clear", "unknown", "clear", "clear", "affected"]


def test_a_release_that_fails_for_other_parameters_is_no_remedy():
    cells = row("pbppb", params={"algo": "A"}) + row("ppbpp", params={"algo": "B"})
    assert standing(cells, {"lib": "1.1.0"}).remedies == ("Upgrade lib: it passes on 1.2.0",)
    assert standing(cells, {"lib": "1.10.0"}).remedies == ("Use an older lib: it passes on 1.0.0, 1.2.0",)


def test_versions_clash_only_if_no_case_gets_to_work_with_them():
    cells = row("ppppp", pins={"base": "1.9.0"}) + row("xxx--", pins={"base": "2.0.4"}, cause="No contrib")
    cells += row("-b---", case="hang", pins={"base": "2.0.4"})
    _, clashes = charts_of(forms_of(results(cells, varies=["base"])))
    assert [(one.release, one.version) for one in clashes] == [("1.0.0", "2.0.4"), ("1.1.1", "2.0.4")]
