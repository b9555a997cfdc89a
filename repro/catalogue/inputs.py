"""Digests of all that a cell's verdict comes from: its case, the scaffolding, the locks and the worker's code."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.catalogue.matrix import BUILT_IN
from repro.model.cells import Cell
from repro.model.environment import Environment
from repro.model.stack import Stack
from repro.packages.cache import digest

DIGITS = 10
# It is started as a script for tests, and no case's cell loads it.
_RUNS_PYTEST = BUILT_IN / "worker/tests.py"


class Inputs(NamedTuple):
    group: str
    """Names the cells of a case that share them."""
    digest: str


class InputDigests:
    def __init__(self, catalogue: Catalogue) -> None:
        self._matrix, self._folder = catalogue.matrix, catalogue.root / "cases"
        self._files = _texts(self._folder)
        worker = _texts(BUILT_IN / "api") | _texts(BUILT_IN / "worker")
        self._worker = digest([text for path, text in worker.items() if path != _RUNS_PYTEST])
        self._code, self._environment = cache(self._of_code), cache(self._of_environment)

    def of(self, cell: Cell) -> Inputs:
        assert isinstance(cell.reproduction, Case)
        environments = [cell.environment, *([cell.writer.environment] if cell.writer else [])]
        parts = [self._worker, self._code(cell.reproduction.path), *map(self._environment, environments)]
        return Inputs(" from ".join(one.label for one in environments), digest(parts)[:DIGITS])

    def of_code(self, case: Case) -> str:
        return self._code(case.path)[:DIGITS]

    def _of_code(self, case: Path) -> str:
        """Scaffolding may be imported, run or read, so a module counts wherever its name is spelt, and data always."""
        used = [case, *(path for path in self._files if path.suffix != ".py" or path.stem == "__init__")]
        for path in used:
            words = set(re.findall(r"\w+", self._files[path]))
            used += [other for other in self._files if other.stem in words and other not in used]
        return digest(sorted((path.relative_to(self._folder).as_posix(), self._files[path]) for path in used))

    def _of_environment(self, environment: Environment) -> str:
        rules = (rule for name, rule in sorted(self._matrix.rules.items()) if name in environment.versions)
        settings = [(rule.env, rule.seeded, rule.message_appendix) for rule in rules]
        layers = [(layer.sha256, layer.build) for layer in environment.layers]
        refusal = environment.refusal and environment.refusal.verdict
        return digest((_of_stack(environment.stack), layers, [one for one in settings if any(one)], refusal))


@cache
def _of_stack(stack: Stack) -> str:
    return digest(([file.sha256 for file in (*stack.conda, *stack.pypi)], stack.preload, sorted(stack.env.items())))


def _texts(folder: Path) -> dict[Path, str]:
    """The same whichever line ends git has checked out."""
    paths = sorted(folder.rglob("*"), key=Path.as_posix)
    wanted = (path for path in paths if path.is_file() and path.suffix != ".pyc" and not path.name.startswith("."))
    return {path: path.read_text("latin-1") for path in wanted}
