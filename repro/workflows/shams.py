"""`sham`: would a case take a change that only hides its exception for a fix?"""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from packaging.version import Version

from repro.api.symptoms import Raises, is_place
from repro.catalogue.case import Case
from repro.catalogue.inputs import InputDigests
from repro.catalogue.record import Record
from repro.judging.failures import is_within
from repro.model.cells import Cell
from repro.model.job import Sham
from repro.model.observation import Frame
from repro.model.results import Verdict
from repro.planning import selection
from repro.running.runner import Runner


class ShamRun(msgspec.Struct):
    cell: str
    sham: Sham
    verdict: Verdict
    detail: str


class ShamTrial(msgspec.Struct):
    case: str
    excuse: str
    """Why the case says that a sham is the real fix."""
    runs: list[ShamRun] = []
    untried: str = ""
    """Why it cannot be told whether the case withstands them."""

    @property
    def accepted(self) -> list[ShamRun]:
        return [run for run in self.runs if run.verdict == "pass"]

    @property
    def holds(self) -> bool:
        """An excuse that no sham needs would hide the next that does."""
        return not self.untried and bool(self.accepted) == bool(self.excuse)


def try_shams(runner: Runner, cases: Sequence[Case], only_changed: bool, updates: bool) -> list[ShamTrial]:
    record, digests = Record(runner.catalogue.matrix.folder), InputDigests(runner.catalogue)
    planner = selection.locked_planner(runner.catalogue.matrix)
    bugs: dict[str, list[Cell]] = {}
    trials: dict[str, ShamTrial] = {}
    versions = {}
    for case in cases:
        versions[case.name] = digests.of_code(case)
        is_current = only_changed and record.withstood_shams(case.name, versions[case.name])
        if isinstance(case.declared.symptom, Raises) and not is_current:
            trials.setdefault(case.name, ShamTrial(case.name, case.declared.silence_is_the_fix))
            bugs.setdefault(case.name, []).extend(_newest_bugs(selection.release_cells(planner, case), record))
    cells = selection.in_order([cell for some in bugs.values() for cell in some])
    shammed = []
    for cell, result in zip(cells, runner.run(cells), strict=True):
        shams = _shams_for(runner, cell) if result.verdict == "bug" else []
        shammed += [replace(cell, sham=sham) for sham in shams]
        if result.verdict != "bug":
            trials[result.case].untried = f"{cell.id} is {result.verdict}: {result.detail}"
    for cell, result in zip(shammed, runner.run(shammed), strict=True):
        assert cell.sham is not None
        trials[result.case].runs.append(ShamRun(cell.id, cell.sham, result.verdict, result.detail))
        if result.verdict == "error":
            trials[result.case].untried = result.detail
    for name, trial in trials.items():
        if not bugs[name]:
            trial.untried = "its record has no `bug` cell. Run it with --matrix=full --update first"
        if updates and trial.holds:
            record.note_shams(name, versions[name])
    return list(trials.values())


def _newest_bugs(cells: Sequence[Cell], record: Record) -> list[Cell]:
    """One for each set of parameters. Its control is left out, since a sham that broke that would hide a weak case."""
    newest = {}
    for cell in sorted(cells, key=lambda cell: Version(cell.environment.subject.id)):
        expected = record.expected(cell.reproduction.name, cell.id)
        if expected and expected.verdict == "bug" and not cell.is_control:
            newest[cell.name] = replace(cell, control=None)
    return list(newest.values())


def _shams_for(runner: Runner, cell: Cell) -> list[Sham]:
    """In the function that the symptom names, and in the library's first and last on the way to the error."""
    case = cell.reproduction
    assert isinstance(case, Case) and isinstance(case.declared.symptom, Raises)
    frames = [frame for frame in runner.frames(cell) if _can_be_changed(frame)]
    named = [frame for frame in frames if is_place(case.declared.symptom.inside, frame.module, frame.function)]
    own = [frame for frame in frames if is_within(frame.module, runner.catalogue.matrix.modules_of(case.library))]
    places = {(one.file, one.function): one for one in (*own[:1], *named[-1:], *own[-1:])}
    return [
        Sham(frame.file.rpartition("/site-packages/")[2], frame.function, frame.line or 1, kind)
        for frame in places.values()
        for kind in ("swallows", "returns")
    ]


def _can_be_changed(frame: Frame) -> bool:
    is_installed = "/site-packages/" in frame.file and frame.file.endswith(".py")
    is_a_library = is_installed and not is_within(frame.module, ["repro", "repro_cases"])
    return is_a_library and (frame.function == "<module>" or frame.function.isidentifier())
