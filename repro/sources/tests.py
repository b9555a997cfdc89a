"""Tests of pytest or unittest as a reproduction. Each test is a cell, and those of one file share a process."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from repro.judging.tests import AddedNames, judge_test
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.job import Folder, Selection, Task
from repro.model.judgement import Judgement
from repro.model.observation import Frame, Observation
from repro.model.reproduction import Tested
from repro.model.results import CaseInfo
from repro.model.revision import Revision
from repro.sources import pytest_settings
from repro.sources.script_files import ScriptFiles, Trust
from repro.support.errors import UsageError
from repro.support.standard_library import STANDARD_MODULES

# The last that runs on Python 2, which old projects are content with. Earlier ones lack hooks that we use.
OLDEST_PYTEST = "pytest>=4.6"
LAUNCHER = "_repro_tests.py"
_LAUNCH = b'if __name__ == "__main__":\n    from repro.worker.tests import main\n\n    main()\n'


@dataclass(frozen=True, eq=False)
class Tests:
    __test__ = False

    title: str
    folder: Folder
    selections: tuple[Selection, ...]
    imports: frozenset[str] = frozenset()
    """The top-level modules that the tests, and the code that they are about, import."""
    needed: frozenset[str] = frozenset()
    """Those without which a file of them cannot be imported."""
    optional: tuple[str, ...] = ()
    """What the project declares for its tests and extras."""
    match: str | None = None
    added: AddedNames = AddedNames()  # noqa: RUF009
    library: str = ""
    varies: tuple[str, ...] = ()
    intermittent = 0
    knows_its_axes = True
    has_writer = False

    @property
    def name(self) -> str:
        return self.title

    @property
    def causes(self) -> Mapping[str, str]:
        return {}

    @cached_property
    def info(self) -> CaseInfo:
        return CaseInfo(
            case=self.title,
            report=None,
            library=self.library,
            symptom=self.match or "a test fails",
            varies=[*self.varies],
        )

    def about(self, library: str, varies: Sequence[str] = ()) -> Tests:
        return replace(self, library=library, varies=tuple(varies))

    def constrain(self, flags: Constraints) -> Constraints:
        return flags.changed(
            flags=(*flags.flags, OLDEST_PYTEST),
            imports=tuple(sorted(self.imports - STANDARD_MODULES - {"pytest"})),
            supplied=tuple(sorted(self.needed - STANDARD_MODULES - {"pytest"})),
            optional=self.optional,
            runs_tests=True,
        )

    def only(self, tests: Sequence[str]) -> Tests:
        """Those of the tests that lie in its files. A file's own name stands for all that it had selected."""
        selections = []
        for file, whole in {one.file: one for one in self.selections}.items():
            if names := tuple(name for name in tests if name.partition("::")[0] == file):
                selections.append(
                    msgspec.structs.replace(whole, wanted=whole.wanted if file in names else names, share=(0, 1))
                )
        return replace(self, selections=tuple(selections))

    def without(self, tests: Collection[str]) -> Tests:
        def narrowed(whole: Selection) -> Selection:
            unwanted = tuple(name for name in tests if name.startswith(f"{whole.file}::"))
            return msgspec.structs.replace(whole, unwanted=unwanted)

        return replace(self, selections=tuple(map(narrowed, self.selections)))

    def inapplicable(self, revision: Revision) -> str:
        return ""

    def cells(self, environments: Sequence[Environment]) -> list[Cell]:
        return [
            Cell(self, environment, selection=selection)
            for environment in environments
            for selection in self.selections
        ]

    def task(self, cell: Cell) -> Task:
        return Task(folder=self.folder, script=LAUNCHER, fresh=True)

    def judge(self, cell: Cell, seen: Observation, tested: Tested) -> Judgement:
        def source(frame: Frame) -> tuple[str, str]:
            text = self.folder.text(frame.file.removeprefix(f"{seen.work}/"))
            return "".join(text.splitlines()[(frame.line or 1) - 1 :][:1]), text

        return judge_test(seen, tested.subject, self.match, self.added, source)


def folder_of(files: Mapping[str, bytes | Path]) -> Folder:
    return Folder({**files, LAUNCHER: _LAUNCH})


def read_tests(path: Path, node: str, match: str | None, listed: Sequence[Path], trust: Trust) -> Tests:
    """With their `conftest.py` files and pytest's settings, and what all those import or name."""
    path = path.resolve()
    above = list(path.parents)
    top = next((one for one in above if any((one / name).exists() for name in (*pytest_settings.FILES, ".git"))), None)
    top = top or next(one for one in above if not (one / "__init__.py").exists())
    chain = above[: above.index(top) + 1]
    beside = [one / name for one in chain for name in ("conftest.py", "__init__.py") if (one / name).is_file()]
    found = ScriptFiles(path, [*listed, *beside], trust, import_roots=chain)
    if any(not file.is_relative_to(top) for file in found.paths):
        raise UsageError(f"The tests name files outside {top}. Move those into it.")
    settings = {name: (top / name).read_bytes() for name in pytest_settings.FILES if (top / name).is_file()}
    folder = folder_of({**{file.relative_to(top).as_posix(): file for file in found.paths}, **settings})
    file = path.relative_to(top).as_posix()
    lists = {
        one.relative_to(top).as_posix(): one.read_bytes()
        for pattern in (*pytest_settings.REQUIREMENT_FILES, pytest_settings.WORKFLOWS)
        for one in top.glob(pattern)
    }
    selection = Selection(file, (f"{file}::{node}",) if node else (), options=pytest_settings.options(settings))
    optional = pytest_settings.requirements(settings | lists)
    title = f"{file}::{node}" if node else file
    return Tests(title, folder, (selection,), frozenset(found.imports), optional=optional, match=match)
