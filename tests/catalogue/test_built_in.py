"""The built-in catalogue, judged by its record. No cell runs here."""

import ast
import re
from collections import defaultdict

import pytest
from packaging.version import Version

from repro.catalogue.cases import Catalogue
from repro.catalogue.matrix import BUILT_IN
from repro.catalogue.record import Record
from repro.planning.selection import plan


@pytest.fixture(scope="module")
def recorded():
    catalogue = Catalogue()
    record = Record(catalogue.matrix.folder)
    return {
        cell: (record.expected(cell.reproduction.name, cell.id) or [None])[0] for cell in plan(catalogue, full=True)
    }


def test_every_cell_is_recorded(recorded):
    assert [cell.id for cell, verdict in recorded.items() if verdict is None] == []


def test_every_case_shows_its_bug_and_is_proved_sound(recorded):
    verdicts = defaultdict(set)
    for cell, verdict in recorded.items():
        verdicts[cell.reproduction.name].add(verdict)
    assert [name for name, seen in verdicts.items() if not {"bug", "pass"} <= seen] == []


def test_the_core_matrix_shows_each_founding_report(recorded):
    verdicts = {cell.id: verdict for cell, verdict in recorded.items()}
    core = plan(Catalogue(), full=False)
    assert all(verdicts[cell.id] == ("pass" if cell.is_control else "bug") for cell in core)
    assert {cell.reproduction.name: cell.environment.stack.name for cell in core} == {
        "pretrain_twice": "tf1.15",
        "rebuild_in_notebook": "tf1.9",
        "lstm_copy_value_net": "tf1.10",
        "threaded_runner_before_init": "tf1.12",
        "enjoy_mismatched_checkpoint": "tf1.2",
    }


def test_what_the_old_interpreter_sees_parses_as_python_3_6():
    paths = [path for folder in ("api", "worker", "cases") for path in (BUILT_IN / folder).rglob("*.py")]
    assert all(ast.parse(path.read_bytes(), path, feature_version=(3, 6)).body for path in paths)


def test_locks_hold_hashes_and_no_addresses():
    for path in (BUILT_IN / "matrix/locks").rglob("*.json"):
        text = path.read_text()
        assert "://" not in text
        assert len(re.findall(r'"sha256": "[0-9a-f]{64}"', text)) == text.count('"file"') > 0


def test_every_other_and_blocked_cell_has_a_cause(recorded):
    record = Record(BUILT_IN / "matrix")
    unclear = [cell for cell, verdict in recorded.items() if verdict in ("other", "blocked")]
    assert unclear and [cell.id for cell in unclear if not record.cause(cell.reproduction.name, cell.id)] == []


def test_each_duplicate_finds_its_case():
    catalogue = Catalogue()
    listed = [(case, report) for case in catalogue.cases for report in case.declared.duplicates]
    assert all(case in catalogue.find(report) for case, report in listed)
    assert [case.name for case in catalogue.find("https://github.com/openai/baselines/issues/12")] == [
        "enjoy_mismatched_checkpoint"
    ]


def test_the_nightly_adds_no_release_from_before_a_librarys_first():
    catalogue = Catalogue()
    matrix = catalogue.matrix
    for name in filter(matrix.is_layered, {case.library for case in catalogue.cases}):
        spec, offered = matrix.subjects[name], map(Version, matrix.subject_lock(name).on_index)
        assert [one for one in offered if Version(spec.since) <= one < Version(spec.tested[0])] == [], name
