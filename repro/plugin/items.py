"""A cell as a pytest item."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from repro.model.cells import Cell
from repro.model.results import CellResult
from repro.reporting.notices import blame_in
from repro.support.text import inert, one_line

Resolve = Callable[[Cell], CellResult]


class CellFailed(Exception):
    """Its text is the whole report of the failure."""


class CaseFile(pytest.File):
    def __init__(self, *, cells: Sequence[Cell], resolve: Resolve, **node: Any) -> None:
        super().__init__(**node)
        self._cells, self._resolve = cells, resolve

    def collect(self) -> Iterator[CellItem]:
        for cell in self._cells:
            # Given as text, pytest splits it as it splits the ids that --lf reads back.
            nodeid = f"{self.nodeid}::{cell.id}"
            yield CellItem.from_parent(self, name=cell.id, nodeid=nodeid, cell=cell, resolve=self._resolve)


class CellItem(pytest.Item):
    def __init__(self, *, cell: Cell, resolve: Resolve, **node: Any) -> None:
        super().__init__(**node)
        self.cell, self._resolve = cell, resolve
        self.result: CellResult | None = None

    def setup(self) -> None:
        # pytest calls a failure in set-up an error, which is what `error` is.
        self.result = self._resolve(self.cell)
        if self.result.verdict == "error":
            raise CellFailed(inert(f"error: {self.result.detail}\nRun it again: {self.result.command}"))

    def runtest(self) -> None:
        result = self.result
        assert result is not None
        if result.surprising:
            raise CellFailed(_explained(result))
        if result.verdict == "n/a":
            pytest.skip(f"n/a: {result.detail}")
        if result.verdict != "pass":
            pytest.xfail(one_line(f"{result.verdict}: {result.detail}"))

    def _repr_failure_py(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest renders failures in set-up through this method, not through `repr_failure`.
        if isinstance(excinfo.value, CellFailed | pytest.xfail.Exception):
            return str(excinfo.value)
        return super()._repr_failure_py(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _explained(result: CellResult) -> str:
    def named(verdict: str, signature: str) -> str:
        return f"{verdict} ({signature})" if signature else verdict

    holder = f"{result.subject.name} {result.inherited_from}" if result.inherited_from else "the record"
    recorded = (
        f"{holder} has {named(result.expected, result.expected_signature)}" if result.expected else "it has no record"
    )
    parts = [
        f"The cell is {named(result.verdict, result.signature)}; {recorded}.",
        blame_in(result),
        result.detail,
        result.traceback,
        result.output and f"The end of its output:\n{result.output}",
        f"Run it again: {result.command}",
    ]
    return inert("\n\n".join(part.strip() for part in parts if part))
