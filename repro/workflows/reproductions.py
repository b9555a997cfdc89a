"""What the REPRODUCTION of a command line means."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.model.reproduction import Reproduction
from repro.sources.script_files import Trust
from repro.sources.scripts import check_readable, holds_tests, read_script
from repro.sources.tests import read_tests
from repro.support.errors import UsageError


class Named(Protocol):
    """Which reproduction it is depends on the library under test."""

    def about(self, library: str, varies: Sequence[str] = ()) -> Reproduction: ...


class DistilledCase(UsageError):
    """It rebuilds a mechanism, and runs no code of the library."""


@dataclass(frozen=True)
class _Cases:
    """Those of one report."""

    cases: list[Case]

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


def is_file(text: str) -> bool:
    return text.partition("::")[0].lower().endswith(".py") or (
        "#" not in text and "://" not in text and Path(text).is_file()
    )


def read_reproduction(
    catalogue: Catalogue, text: str, match: str | None, listed: Sequence[Path], trust: Trust
) -> Named:
    if is_file(text):
        name, _, node = text.partition("::")
        check_readable(Path(name), match)
        if node or holds_tests(Path(name)):
            return read_tests(Path(name), node, match, listed, trust)
        return read_script(Path(name), match, listed, trust)
    cases = catalogue.find(text)
    if match or listed:
        raise UsageError(
            "--match and --with-file are for a script; a case has its own symptom and files. Leave them out."
        )
    return _Cases(cases)
