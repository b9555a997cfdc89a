"""The terminal and Markdown tables."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sample_results import BASE, RELEASES, cell, large, results, row, saying

from repro.judging.forms import forms_of
from repro.model.results import load_results
from repro.reporting.comment import markdown
from repro.reporting.grid import grid_of
from repro.reporting.layout import width_of
from repro.reporting.outputs import write_all
from repro.reporting.plain import terminal
from repro.tables import markdown_text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FOREIGN = [
    "<script>alert(1)</script>", "<!--", "</table>", "a|b", "\\|", "\\", "`", "```", "**b**", "_i_", "~~s~~", "$x$",
    "[a](b)", "![a](b)", "&#64;me", "@someone", "@org/team", "#123", "GH-123", "a/b#1", "https://example.invalid",
    "www.example.invalid", ":tada:", "\x1b[31m", "\x1b]0;title\x07", "\x1b", "\x9b", "\r", "\n", "\u202e", "::error::x",
    "##[error]x", "# ", "- ", "1. ", "---", "===", "> ", " ", "    ", "x" * 91, "漢" * 60, "word " * 17,
]  # fmt: skip
foreign = st.lists(st.sampled_from(FOREIGN), min_size=1, max_size=5).map("".join)
both = pytest.mark.parametrize("render", [terminal, markdown])


def flat(text):
    return " ".join(text.replace("**", "").split())


def grid(made):
    (form,) = forms_of(made)
    found = grid_of(form)
    return [found.columns, *([line.label, *map(found.text, line.slots)] for line in found.rows)]


@both
def test_the_answer_comes_before_the_grid(render):
    text = flat(render(results(row("pbbpp") + row("ppppp", control=True), workaround="Reload it")))
    assert re.search(r"owner/lib#7.* lib 1.1.0 to 1.1.1.* fixed in 1.2.0.* Reload it.* 1.2.0 to 1.10.0.* pass", text)


def test_equal_neighbours_collapse_and_the_reporter_is_marked():
    lines = dict(zip(BASE, ["xxxxx", "pbbpp", "pbbpp", "pbbpp", "xxxxx", "xx-xx"], strict=True))
    cells = [
        one
        for algo in "AB"
        for base, letters in lines.items()
        for one in row(letters, params={"algo": algo}, pins={"base": base})
    ]
    assert grid(results(cells, varies=["base"], reporter={"base": "1.10", "lib": "1.1.1"})) == [
        ["1.0.0", "1.1.0", "1.1.1*", "1.2.0 to 1.10.0"],
        ["A, B; base 1.8.0", *["blocked (1)"] * 4],
        ["A, B; base 1.9.0 to 1.11.0*", "pass", "bug", "bug", "pass"],
        ["A, B; base 2.0.4", *["blocked (1)"] * 4],
        ["A, B; base 2.6.2", "blocked (1)", "blocked (1)", "not run", "blocked (1)"],
    ]


def test_writers_are_rows_and_readers_are_columns():
    lines = zip(RELEASES, ["pppbb", "pppbb", "pppbb", "ppppp", "ppppp"], strict=True)
    made = results([one for writer, letters in lines for one in row(letters, params={"writer": writer})])
    assert grid(made) == [
        ["1.0.0 to 1.1.1", "1.2.0 to 1.10.0"],
        ["files written by 1.0.0 to 1.1.1", "pass", "bug"],
        ["files written by 1.2.0 to 1.10.0", "pass", "pass"],
    ]
    assert "read by lib" in terminal(made)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text("ppbbxn-", min_size=5, max_size=5), min_size=6, max_size=6))
def test_every_cell_stands_once_under_its_own_verdict(lines):
    cells = [
        one
        for number, letters in enumerate(lines)
        for one in row(letters, params={"n": number % 2}, pins={"base": BASE[number // 2]})
    ]
    (form,) = forms_of(results(cells, varies=["base"]))
    slots = [slot for line in grid_of(form).rows for slot in line.slots]
    placed = [(one.id, mark.verdict) for slot in slots for one in slot.cells for mark in slot.marks]
    assert sorted(placed) == sorted((one.id, one.verdict) for one in cells)


@both
def test_every_other_and_blocked_group_has_its_reason(render):
    cells = row("o----", signature="KeyError at lib:load") + row("-xx--", signature="exit 1", cause="It needs a GPU")
    text = flat(render(results(cells)))
    assert "(1) KeyError at lib:load; the cause is not known" in text
    assert "(2) It needs a GPU" in text


@both
def test_a_script_groups_only_equal_errors(render):
    script = {"report": None, "expected": None}
    cells = row("bb---", detail="KeyError: 1", **script) + row("--b--", detail="OSError", **script)
    text = flat(render(results(cells + row("---xp", **script), report=None)).replace("|", ""))
    assert "1.0.0 to 1.1.0 bug KeyError: 1 1.1.1 bug OSError 1.2.0 blocked 1.10.0 pass" in text
    assert "record" not in text


def test_a_case_without_a_report_is_held_to_the_record():
    made = results(row("o----", report=None, expected=None), report=None, title="It crashes.")
    assert terminal(made).startswith("1 cell differs from the record")


@both
def test_what_went_wrong_comes_first(render):
    made = results(row("pp---", expected="bug") + row("--fe-", detail="the disk is full"))
    made.planned = 9
    before = flat(render(made)).partition("owner/lib#7")[0]
    for text in (
        "partial: 4 of 9",
        "Flaky",
        "Error",
        "4 cells differ",
        "and 1 more: recorded bug, now pass",
        "disk is full",
    ):
        assert text in before


@both
def test_says_when_releases_were_left_out(render):
    warning = "not run may be affected too"
    assert warning in flat(render(results(row("----b"))))
    assert warning not in flat(render(results(row("ppppb"))))


@both
def test_a_form_that_ran_nowhere_shows_its_note(render):
    assert "Name a checkout with --source" in flat(render(results(row("nnnnn"), note="Name a checkout with --source")))


@both
@pytest.mark.parametrize("letters", ["bbbbb", "bpbpb"])
def test_distilled_is_said_wherever_the_case_is_named(render, letters):
    text = render(results(row(letters, distilled=True), distilled=True))
    assert text.count("crash") == text.count("crash (distilled)") == 2


@both
def test_controls_that_ran_alone_are_shown(render):
    assert re.search(r"control\W+pass", render(results(row("ppppp", control=True))).rpartition("--")[2])


@both
def test_a_wide_grid_is_split_and_loses_no_column(render):
    versions = [f"3.{number}.0" for number in range(60)]
    text = render(results(row("pb" * 30, versions)))
    assert max(map(len, text.splitlines())) <= 100
    assert len(re.findall(r"\bpass\b", text)) == 30 + 1


@pytest.mark.parametrize(
    ("cases", "left_out"), [(85, ""), (120, r"the last \d+ grids"), (334, r"the last \d+ reports and 334 grids")]
)
def test_fits_a_github_comment(cases, left_out):
    text = markdown(large(cases, noisy=cases > 85))
    assert len(text.encode()) <= 65_536
    assert max(map(len, text.splitlines())) <= 100
    assert re.search(f"Left out to fit a comment: {left_out}", flat(text)) if left_out else "Left out" not in text
    grids = re.findall(r"^\*\*case\D+(\d+)\*\*$", text, re.MULTILINE)
    assert grids == [str(number) for number in range(len(grids))]


def test_a_file_with_only_the_documented_fields_renders(tmp_path):
    shared = {"report": "a/b#1", "case": "c", "params": {}, "control": False, "distilled": False, "backend": "local"}
    shared |= {"subject": {"kind": "release", "name": "lib", "id": "1.0"}, "versions": {"python": "3.6.15"}}
    cells = [
        shared | {"id": stack, "stack": stack, "verdict": verdict} for stack, verdict in [("s1", "bug"), ("s2", "pass")]
    ]
    (tmp_path / "in.json").write_text(json.dumps({"schema": 1, "platform": "linux-x86_64", "cells": cells}))
    made = load_results(tmp_path / "in.json")
    write_all(made, tmp_path / "out")
    assert "lib 1.0 with stack s1" in (tmp_path / "out/table.md").read_text()
    assert load_results(tmp_path / "out/results.json") == made
    assert (tmp_path / "out/index.html").exists()


@both
def test_no_cells(render):
    made = results([])
    made.cases = []
    assert render(made).strip() == "0 cells on linux-x86_64."


def assert_harmless_in_a_log(text):
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^\s*::|##\[", text, re.MULTILINE)
    assert max(map(width_of, text.split("\n"))) <= 100


def is_report(span):
    return span.type == "code_inline" and span.content in ("owner/lib#7", "a/b#1")


def shown_by_github(source):
    """The text of the page, given that it has only the table's own markup."""
    blocks = PARSER.parse(source)
    own = "paragraph|inline|bullet_list|list_item|table|thead|tbody|tr|th|td"
    assert all(re.fullmatch(f"({own})(_open|_close)?", block.type) for block in blocks)
    assert max((block.level for block in blocks if block.type == "list_item_open"), default=1) == 1
    spans = [span for block in blocks for span in block.children or [] if not is_report(span)]
    assert {span.type for span in spans} <= {"text", "softbreak", "strong_open", "strong_close"}
    shown = " ".join(span.content for span in spans)
    assert not re.search(r"@\w|#\d|GH-\d|://|www\.|:tada:", shown)
    return shown


@settings(derandomize=True, deadline=None, max_examples=80)
@given(foreign)
def test_foreign_text_stays_text(text):
    made = saying(text)
    assert_harmless_in_a_log(terminal(made))
    assert_harmless_in_a_log(source := markdown(made))
    shown_by_github(source)


@both
def test_wrapping_never_starts_a_line_with_a_workflow_command(render):
    for length in range(60, 100):
        assert_harmless_in_a_log(render(results([cell("1.0.0", "other", cause="x" * length + " ::error::boom")])))


@pytest.mark.parametrize(
    "text", [text for text in FOREIGN if text.isprintable() and "::" not in text and "##" not in text]
)
@pytest.mark.parametrize("place", ["{}", "| a |\n|---|\n| {} |"])
def test_markdown_text_shows_exactly_the_text(text, place):
    shown = shown_by_github(place.format(markdown_text(text))).replace("\u200b", "")
    assert shown.strip() == ("a " * ("|" in place) + " ".join(text.split())).strip()
