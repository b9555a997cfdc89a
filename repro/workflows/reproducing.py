"""Looks for a revision, an environment and a draft of an issue's code that show what it reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import msgspec
from packaging.version import Version

from repro.issues.paste import lines_of
from repro.issues.places import Packages
from repro.issues.symptoms import errors_in
from repro.issues.tracebacks import parse
from repro.judging import printed
from repro.judging.missing import is_the_machines_lack
from repro.judging.reported import Origin, Reported, ReportedOutput
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.judgement import Judgement
from repro.model.results import CellResult
from repro.model.revision import Revision
from repro.planning.constraints import merged
from repro.support.errors import HarnessError
from repro.workflows.printing import repeated
from repro.workflows.reading import Candidate, Reading
from repro.workflows.trials import Trial, settle
from repro.workflows.try_ import cells_at

NEIGHBOURS = 6
MOST_RELEASES = 14
# What a release shows that is this much older than the reporter's says nothing about theirs.
MOST_YEARS_BACK = 4
# For a bug that shows only sometimes, and to tell noise from what is steady.
RUNS = 6
QUICK_SECONDS = 10
MOST_SUPPLIED = 2
MOST_LEFT_OUT = 3


class Run(NamedTuple):
    candidate: Candidate
    revision: Revision
    cell: Cell
    result: CellResult
    judgement: Judgement
    is_through_noise: bool = False
    """What it prints only fits the report once the values that vary are set aside."""

    @property
    def has_symptom(self) -> bool:
        reported = self.candidate.script.rules.reported
        return reported is None or reported.is_definite


@dataclass
class Search:
    reading: Reading
    flags: Constraints
    runs: list[Run] = field(default_factory=list)

    @property
    def shown(self) -> Run | None:
        return next((run for run in self.runs if run.result.verdict == "bug"), None)

    def among_releases(self, revisions: Sequence[Revision]) -> None:
        """The reporter's release first, in every setting; then the nearest."""
        by_version, library = {one.subject.id: one for one in revisions}, revisions[0].name
        own = [version for version in self.reading.reporters_releases(library) if version in by_version]
        usual = [name for name, one in by_version.items() if not (Version(name).is_prerelease or one.offer.yanked)]
        usual = usual or list(by_version)
        if own:
            usual = [name for name in usual if not _is_long_before(by_version[name], by_version[own[0]])] or own
        elif candidates := self.reading.candidates(by_version[usual[-1]]):
            usual = self.reading.holding_its_modules(library, usual, candidates[0].draft)
        for place, version in enumerate([*dict.fromkeys([*own, *_outwards(usual, own[:1])])][:MOST_RELEASES]):
            if version not in own and self._could_only_grant_a_wish(by_version[version]):
                continue
            self.on(by_version[version], is_the_reporters=version in own, is_thorough=place == 0)
            # Where all the neighbours of the reporter's release fail in one way, the release is not why.
            endings = {run.result.detail for run in self.runs if run.result.versions}
            is_stuck = own and place == NEIGHBOURS - 1 and len(endings - {""}) == len(endings) == 1
            # A name that the code uses may be found in another of the releases that the reporter may have.
            has_more = self._is_worth_going_on() or (not self.runs and place + 1 < len(own))
            if self.shown or is_stuck or not has_more:
                return

    def on(self, revision: Revision, is_the_reporters: bool = False, is_thorough: bool = True) -> None:
        candidates = [one for one in self.reading.candidates(revision, is_the_reporters) if one.draft.runs_something]
        tried: list[object] = []
        for setting in self.reading.settings(revision, candidates[0].script, self.flags) if candidates else ():
            placed = [one._replace(script=replace(one.script, setting=setting)) for one in candidates]
            environment = self._cells(placed[0], revision, self._constraints(placed[0], revision))[0].environment
            if (contents := (environment.stack, environment.layers)) in tried:
                continue
            for candidate in placed[:1] if environment.refusal else placed:
                self.runs.append(self._run(candidate, revision, may_repeat=is_thorough and not tried))
                if self.shown:
                    return
            tried += [] if environment.refusal else [contents]
            if tried and not (is_thorough and self._is_worth_going_on()):
                return

    def _could_only_grant_a_wish(self, revision: Revision) -> bool:
        """If a value is first printed by a release after the report, the reporter may well have asked for it."""
        reported = self.runs[0].candidate.script.rules.reported if self.runs else None
        return bool(reported and reported.outputs) and "" < self.reading.issue.date < (revision.date or "")

    def _constraints(self, candidate: Candidate, revision: Revision) -> Constraints:
        return merged(self.reading.runner.catalogue.matrix, candidate.script, self.flags, [revision.name])

    def _cells(self, candidate: Candidate, revision: Revision, constraints: Constraints) -> list[Cell]:
        return cells_at(self.reading.runner, candidate.script, [(revision,)], constraints)

    def _first_run(self, candidate: Candidate, revision: Revision) -> Run:
        runner = self.reading.runner
        trial = Trial(self._constraints(candidate, revision), partial(self._cells, candidate, revision))
        settle(runner, [trial])
        run = Run(candidate, revision, trial.cells[0], trial.results[0], runner.judgement(trial.cells[0]))
        if run.result.verdict == "error":
            raise HarnessError(f"Cannot run {revision.name} {revision.subject.id}: {run.result.detail}")
        return run

    def _supplied(self, run: Run) -> Run:
        """The reporter got further, so they had what this run stops on."""
        for _ in range(MOST_SUPPLIED if self.reading.is_contained else 0):
            script = run.candidate.script
            setting = self.reading.with_what_is_missing(script.setting, run.judgement, run.cell.environment.versions)
            if run.result.verdict not in ("other", "blocked") or setting == script.setting:
                break
            candidate = run.candidate._replace(script=replace(script, setting=setting))
            again = self._first_run(candidate, run.revision)
            if not again.result.versions or again.result.detail == run.result.detail:
                break
            run = again
        return run

    def _past_other_failures(self, run: Run) -> Run:
        """Reporters list several calls that fail, and paste the exception of one."""
        later, reported = run, run.candidate.script.rules.reported
        for _ in range(MOST_LEFT_OUT if reported and reported.errors else 0):
            lines = [frame.line for frame in self.reading.runner.frames(later.cell) if frame.module == "__main__"]
            kind = later.result.detail.partition(":")[0]
            # After another kind of failure, the next call may fail only because this one was left out.
            is_alike = reported and later.result.verdict == "other" and any(kind == one.type for one in reported.errors)
            candidate = is_alike and lines and self.reading.past_line(later.candidate, lines[0] or 0, run.revision)
            if not candidate:
                break
            later = self._first_run(candidate, run.revision)
        return later if later.result.verdict == "bug" else run

    def _run(self, candidate: Candidate, revision: Revision, may_repeat: bool) -> Run:
        runner, run = self.reading.runner, self._supplied(self._first_run(candidate, revision))
        run = self._past_other_failures(run)
        reported = candidate.script.rules.reported
        if reported and run.result.verdict == "pass" and reported.outputs and runner.printed(run.cell):
            return self._through_noise(run, reported) or run
        if run.result.verdict == "pass" and may_repeat and run.result.seconds < QUICK_SECONDS and run.has_symptom:
            results = runner.run([run.cell.again(seed) for seed in range(1, RUNS)], f"repeating {revision.subject.id}")
            run = run._replace(result=next((one for one in results if one.verdict == "bug"), run.result))
        return self._narrowed(run, reported) if reported and run.result.verdict == "bug" else run

    def _through_noise(self, run: Run, reported: Reported) -> Run | None:
        runner = self.reading.runner
        runs = repeated(runner, run.cell, 0, 2)
        runs += repeated(runner, run.cell, 2, RUNS) if runs[0] != runs[1] else []
        steady = printed.steady_part(runs)
        for output in reported.outputs:
            if any(map(output.is_in, runs)):
                return run._replace(result=_as_bug(run.result, output))
            place = printed.place_in(steady, output.wrong)
            if place is not None and printed.says_something(wrong := steady[place : place + len(output.wrong)]):
                kept = ReportedOutput(wrong)
                changed = _reporting(run, replace(reported, outputs=(kept,)))
                return changed._replace(result=_as_bug(run.result, kept), is_through_noise=True)
        return None

    def _narrowed(self, run: Run, reported: Reported) -> Run:
        """A hint was enough on the reporter's release. On others, only the same exception is."""
        matrix = self.reading.runner.catalogue.matrix
        if run.result.detail.startswith("it prints"):
            # A shorter reading of the report might also fit a release that is fixed.
            lines = printed.lines_in(self.reading.runner.printed(run.cell))
            shown = reported.output_in(lines)
            return _reporting(run, replace(reported, outputs=(shown,))) if shown else run
        if not run.result.traceback or run.result.detail.startswith(("AssertionError", "it ")):
            return run
        failures = parse(lines_of(run.result.traceback), matrix.message_appendix).failures[-1:]
        errors = tuple(errors_in(failures, Packages(matrix), run.candidate.draft.code))
        # A release that raises an exception of its own from the reported one may have fixed it.
        quoted = tuple(replace(one, outer_type=failures[0].type) for one in reported.errors if failures)
        # The reporter's numbers may have been let off only for the very line, which moves in the next release.
        types = {one.type for one in reported.errors}
        errors = tuple(one for one in errors if one.type in types or not types)
        frames = self.reading.runner.frames(run.cell)
        own = [run.candidate.draft.statement_at(frame.line or 0) for frame in frames if frame.module == "__main__"]
        origin = Origin(own[-1], frames[-1].function) if own else None
        return _reporting(run, Reported((*quoted, *errors), origin=origin)) if quoted or errors else run

    def _is_worth_going_on(self) -> bool:
        """Not with nothing to look for, or if the code does not end, skips the library or lacks its own parts."""
        ran = [run for run in self.runs if run.result.versions]
        own_modules = self.reading.runner.catalogue.matrix.modules_of(self.runs[0].revision.name) if self.runs else []

        def is_hopeless(run: Run) -> bool:
            module = run.judgement.missing_module.partition(".")[0]
            lacks_its_own = (
                run.result.detail.startswith(("NameError", "FileNotFoundError"))
                or module in run.candidate.script.imports
            )
            cannot_run = is_the_machines_lack(run.result) or run.result.signature == "time-out"
            is_apart = run.result.verdict == "pass" and run.revision.name not in run.result.versions
            return not run.has_symptom or cannot_run or is_apart or (lacks_its_own and module not in own_modules)

        return bool(self.runs) and not (ran and all(map(is_hopeless, ran)))


def _reporting(run: Run, reported: Reported) -> Run:
    script = run.candidate.script
    return run._replace(
        candidate=run.candidate._replace(script=replace(script, rules=replace(script.rules, reported=reported)))
    )


def _as_bug(result: CellResult, output: ReportedOutput) -> CellResult:
    return msgspec.structs.replace(result, verdict="bug", detail=output.in_words)


def _is_long_before(revision: Revision, own: Revision) -> bool:
    return bool(revision.date and own.date) and int(own.date[:4]) - int(revision.date[:4]) > MOST_YEARS_BACK


def _outwards(versions: Sequence[str], own: Sequence[str]) -> Iterator[str]:
    """The neighbours of the reporter's release, or else the newest; then the last of each series, evenly spread."""
    start = sum(Version(version) < Version(own[0]) for version in versions) if own else len(versions) - 1
    nearest = sorted(range(len(versions)), key=lambda place: abs(place - start))
    yield from (versions[place] for place in nearest[: NEIGHBOURS + 1 if own else 2])
    lasts = list({Version(version).release[:2]: version for version in versions}.values())
    step = -(-len(lasts) // (MOST_RELEASES - NEIGHBOURS))
    for stride in (step, 1):
        yield from sorted(lasts[::-stride], key=lambda version: abs(versions.index(version) - start))
