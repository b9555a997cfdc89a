"""What the REPRODUCTION of a command line means."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.issues.threads import read_issue, report_in
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.running.runner import Runner
from repro.sources.script_files import Trust
from repro.sources.scripts import check_pattern, check_readable, holds_tests, read_script
from repro.sources.tests import read_tests
from repro.support.errors import UsageError
lazy from repro.workflows.named_issue import NamedIssue
lazy from repro.workflows.reading import Reading

_ISSUE_SUFFIXES = (".md", ".markdown", ".txt", ".log", ".ipynb")


class Named(Protocol):
    """Which reproduction it is depends on the library under test."""

    def about(self, library: str, varies: Sequence[str] = ()) -> Reproduction: ...


@runtime_checkable
class Searched(Protocol):
    """An issue, which is first reproduced."""

    def reproduced(self, library: str, flags: Constraints, revisions: Sequence[Revision]) -> Reproduction: ...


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


def chosen(named: Named, library: str, flags: Constraints, revisions: Sequence[Revision] = ()) -> Reproduction:
    return named.reproduced(library, flags, revisions) if isinstance(named, Searched) else named.about(library)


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
