"""What the REPRODUCTION of a command line means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from packaging.requirements import Requirement

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.issues.threads import read_issue, report_in
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.running.runner import Runner
from repro.sources.script_files import Trust
from repro.sources.scripts import Script, check_pattern, check_readable, holds_tests, read_script
from repro.sources.tests import read_tests
from repro.support.errors import ReproError, UsageError
from repro.workflows.following import releases_to_search
from repro.workflows.reading import Reading
from repro.workflows.reproducing import Search

_ISSUE_SUFFIXES = (".md", ".markdown", ".txt", ".log", ".ipynb")


class Named(Protocol):
    """Which reproduction it is depends on the library under test."""

    def about(self, library: str, varies: Sequence[str] = ()) -> Reproduction: ...


class NothingToRun(ReproError):
    pass


class DistilledCase(UsageError):
    """It rebuilds a mechanism, and runs no code of the library."""


@dataclass(frozen=True)
class NamedCases:
    """Those of one report."""

    cases: list[Case]

    @property
    def library(self) -> str:
        return min(self.cases, key=lambda case: case.declared.distilled).library

    def about(self, library: str, varies: Sequence[str] = ()) -> Case:
        real = [case for case in self.cases if not case.declared.distilled]
        fitting = [case for case in real if case.library == library] or [
            case for case in self.cases if case.library == library
        ]
        if len(fitting) > 1:
            raise UsageError(f"That report has several cases. Name one of {', '.join(case.name for case in fitting)}.")
        if fitting:
            return fitting[0]
        if not real:
            raise DistilledCase(f"The case is distilled, so it does not run {library}. Use a script of your own.")
        raise UsageError(
            f"{real[0].name} is about {real[0].library}, not {library}. Name that library or its checkout."
        )


@dataclass(frozen=True)
class NamedIssue:
    """Which of its code and which environment show the bug has to be found out by running them."""

    reading: Reading

    def about(self, library: str, varies: Sequence[str] = ()) -> Reproduction:
        """Its likeliest form, with nothing run."""
        newest = releases_to_search(self.reading, Requirement(library))[-1]
        return self.best_of(Search(self.reading, Constraints()), newest)

    def best_of(self, search: Search, revision: Revision) -> Script:
        if search.shown and not search.shown.is_through_noise:
            return search.shown.candidate.script
        # A change may mend just the part that varies, so noise is not set aside here.
        ran = [run.candidate for run in search.runs if run.result.versions and not run.is_through_noise]
        candidates = ran or self.reading.candidates(revision)
        if not candidates or not candidates[0].draft.runs_something:
            raise NothingToRun("The issue has no code that can run. Ask the reporter for a complete script.")
        script = candidates[0].script
        # With no symptom to look for, it is judged as any script is.
        is_definite = script.rules.reported and script.rules.reported.is_definite
        return script if is_definite else replace(script, rules=replace(script.rules, reported=None))


def chosen(named: Named, library: str, flags: Constraints, revisions: Sequence[Revision] = ()) -> Reproduction:
    """An issue is first reproduced: on one of the revisions, or else on a release."""
    if not isinstance(named, NamedIssue):
        return named.about(library)
    search, offered = Search(named.reading, flags), revisions or releases_to_search(named.reading, Requirement(library))
    if not revisions:
        search.among_releases(offered)
    for revision in revisions:
        if not search.shown:
            search.on(revision)
    return named.best_of(search, offered[-1])


def is_file(text: str) -> bool:
    return text.partition("::")[0].lower().endswith((".py", *_ISSUE_SUFFIXES)) or (
        "#" not in text and "://" not in text and Path(text).is_file()
    )


def is_issue(catalogue: Catalogue, text: str) -> bool:
    """Then its code is a stranger's. A report that has a case is that case."""
    if text == "-" or text.lower().endswith(_ISSUE_SUFFIXES):
        return True
    return not is_file(text) and not catalogue.about(text) and report_in(text) is not None


def read_reproduction(runner: Runner, text: str, match: str | None, listed: Sequence[Path], trust: Trust) -> Named:
    if is_issue(runner.catalogue, text):
        check_pattern(match)
        return NamedIssue(Reading(runner, read_issue(text), match, listed))
    if is_file(text):
        name, _, node = text.partition("::")
        check_readable(Path(name), match)
        if node or holds_tests(Path(name)):
            return read_tests(Path(name), node, match, listed, trust)
        return read_script(Path(name), match, listed, trust)
    cases = runner.catalogue.find(text)
    if match or listed:
        raise UsageError(
            "--match and --with-file are for a script; a case has its own symptom and files. Leave them out."
        )
    return NamedCases(cases)
