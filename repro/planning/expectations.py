"""Looks up what the record expects of a cell, also of one that it does not hold."""

from collections.abc import Callable
from functools import cache

from packaging.version import Version

from repro.catalogue.case import Case
from repro.catalogue.matrix import Matrix
from repro.catalogue.record import Record
from repro.judging.expectation import Expectation, inherited
from repro.model.cells import Cell
from repro.model.results import WRITER, Verdict
from repro.planning import selection


class Expectations:
    def __init__(self, matrix: Matrix, source_follows: Callable[[str], bool] | None = None) -> None:
        """`source_follows` says whether the checkout under test comes after a release."""
        self._record = Record(matrix.folder)
        self._source_follows = cache(source_follows) if source_follows else None
        self._planner = selection.locked_planner(matrix)
        self._cells_by_name = cache(self._index)

    def check_record(self, case: Case) -> None:
        self._record.expected(case.name, "")

    def of(self, case: Case, cell: Cell, verdict: Verdict) -> Expectation | None:
        environment = cell.environment
        if environment.subject.kind == "release" and (own := self._record.expected(case.name, cell.id)):
            return own
        earlier: dict[str, list[tuple[bool, Expectation]]] = {}
        for other in self._cells_by_name(case).get(cell.name, ()):
            release = other.environment.subject.id
            is_earlier = _is_counterpart(case, cell, other) and self._comes_before(release, cell)
            if is_earlier and (known := self._record.expected(case.name, other.id)):
                is_elsewhere = other.environment.stack.name != environment.stack.name
                earlier.setdefault(release, []).append((is_elsewhere, known._replace(release=release)))
        return inherited(verdict, [min(earlier[release])[1] for release in sorted(earlier, key=Version, reverse=True)])

    def _index(self, case: Case) -> dict[str, list[Cell]]:
        found: dict[str, list[Cell]] = {}
        for cell in selection.release_cells(self._planner, case):
            found.setdefault(cell.name, []).append(cell)
        return found

    def _comes_before(self, release: str, cell: Cell) -> bool:
        if cell.environment.subject.kind == "release":
            return Version(release) < Version(cell.environment.subject.id)
        return self._source_follows is not None and self._source_follows(release)


def _is_counterpart(case: Case, cell: Cell, other: Cell) -> bool:
    """For cells of one name: the same axes and writer, or each reads its own files."""

    def writer(one: Cell) -> object:
        return None if one.params.get(WRITER) == one.environment.subject.id else one.params.get(WRITER)

    same_writer = writer(cell) == writer(other) or cell.params.get(WRITER) == other.params.get(WRITER)
    return same_writer and cell.environment.is_level_with(other.environment, case.info.varies)
