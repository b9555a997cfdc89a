"""Pasting errors into the page. The files in pasted/ are real output, each named after its case."""

import html
import json
import shlex
from pathlib import Path

import pytest
import toy
from page_reading import card, facts, group_of, named_groups
from playwright.sync_api import expect

from repro.catalogue.cases import Catalogue
from repro.issues import case_match
from repro.issues.paste import lines_of
from repro.issues.places import Packages
from repro.issues.tracebacks import parse

PASTED = sorted((Path(__file__).parent / "pasted").iterdir())
MATCH = "Matches your error"
DISGUISES = {
    "as it is": lambda text: text,
    "quoted": lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
    "from a log": lambda text: "".join(f"12:{at:03} [worker] {line}\n" for at, line in enumerate(text.splitlines())),
    "on one line": lambda text: " ".join(text.split()),
    "as JSON": json.dumps,
    "as HTML": html.escape,
    "from Windows": lambda text: text.replace("site-packages/", "site-packages\\").replace("\n", "\r\n"),
    "after a long log": lambda text: "step 1 of many, mean reward -200\n" * 500 + text,
    "of another library": lambda text: text.replace("gym", "gim").replace("baselines", "lines"),
    "of another type": lambda text: text.replace("Error", "Exception"),
    "its last line": lambda text: text.strip().rpartition("\n")[2],
}


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.locator("#search").select_text()
    page.keyboard.press("ControlOrMeta+V")
    expect(page.locator("#search")).to_have_value(text.replace("\r\n", "\n"))
    return named_groups(page)


@pytest.mark.parametrize("path", PASTED, ids=lambda path: path.stem)
def test_real_output_finds_its_case_and_the_page_agrees_with_triage(visit, record, path):
    page, catalogue = visit(record, "library=stable-baselines&stable-baselines=2.9.0"), Catalogue()
    found = paste(page, path.read_text())
    assert list(found) == [MATCH] and set(found[MATCH]) == {path.name.partition(".")[0]}
    for name, disguise in DISGUISES.items():
        text = disguise(path.read_text())
        failures = parse(lines_of(text), catalogue.matrix.message_appendix).failures
        alike = case_match.compare(catalogue.cases, failures, text, Packages(catalogue.matrix))
        assert set(paste(page, text).get(MATCH, ())) == {one.forms[0].name for one in alike if one.is_match}, name


def test_a_message_alone_finds_another_library_s_case_and_is_no_answer(visit, record):
    page = visit(record, "library=stable-baselines&stable-baselines=2.9.0")
    found = paste(page, "AttributeError: module 'numpy' has no attribute 'bool8'")
    assert list(found) == ["Has the same message"] and "step_on_numpy_2" in found["Has the same message"]
    assert "Paste the whole traceback" in facts(page, "step_on_numpy_2")["Evidence"]
    assert group_of(page, "pretrain_twice") is None


def test_an_error_that_no_case_has_matches_none(visit, record):
    page = visit(record)
    for text in (
        "AttributeError: module 'tensorflow' has no attribute 'Session'",
        "module 'tensorflow' has no attribute 'Session'",
    ):
        assert paste(page, text) == {}
        expect(page.get_by_role("status")).to_contain_text("No case matches")


def test_the_script_can_read_every_symptom(visit, record):
    messages = visit(record).evaluate("""() => JSON.parse(document.getElementById("data").textContent).forms
        .flatMap((form) => form.errors.raises.map(({ message }) => new RegExp(...message).source))""")
    assert len(messages) == sum(case.info.raises is not None for case in Catalogue().cases)


def test_a_run_its_record_and_older_results_find_the_same_error(make_project, visit):
    project = make_project(releases=("1.0", "1.3", toy.UNIMPORTABLE, "1.11"))
    assert project.repro("run", "--update").returncode == 0
    assert project.repro("report", "--record", "--out=record").returncode == 0
    older = project.results()
    del older["message_appendix"]
    older["cases"] = [{key: case[key] for key in ("case", "report", "library", "symptom")} for case in older["cases"]]
    project.write("older.json", json.dumps(older))
    assert project.repro("report", "older.json", "--out=older").returncode == 0
    cells = {cell["verdict"]: cell for cell in older["cells"] if not cell["control"]}
    for folder in ("results", "record", "older"):
        page = visit(project.folder / folder, "toylib=1.0")
        assert group_of(page, "train_twice") == "Cannot tell"
        assert paste(page, cells["blocked"]["traceback"]) == paste(page, "No module named 'a_missing_module'") == {}
        assert paste(page, cells["bug"]["traceback"].replace("in train", "in other")) == {
            "Similar, not a match": ["train_twice"]
        }
        assert paste(page, cells["bug"]["traceback"]) == {MATCH: ["train_twice"]}
        card(page, "train_twice").locator(".hit").click()
        told = page.get_by_role("dialog").inner_text()
        assert ("keeps no traceback" in told) == ("already trained" not in told) == (folder == "record")


def test_a_copied_command_runs_exactly_its_cell(make_project, visit):
    twice = toy.TRAIN_TWICE.replace('"slow"', '"FAST"')
    project = make_project({"train_twice": twice, "retrain_twice": twice})
    assert project.repro("run", "--update").returncode == 0
    assert project.repro("report", "--record", "--out=record").returncode == 0
    cell = "train_twice[old-toylib-1.3-fast]"
    for folder in ("results", "record"):
        page = visit(project.folder / folder, f"cell={cell}", permissions=["clipboard-read", "clipboard-write"])
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        program, *arguments = shlex.split(page.evaluate("navigator.clipboard.readText()"))
        assert (program, project.repro(*arguments).returncode) == ("repro", 0)
        assert project.verdicts() == {cell: "bug"}
    toy.assert_one_line(project.repro("run", f"--cell={cell.upper()}"), 2, "has no cell")
