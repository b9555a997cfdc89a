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
    def __init__(
        self, matrix: Matrix, source_follows: Callable[[str], bool] | None = None, is_latest: bool = False
    ) -> None:
        """`source_follows` says whether the checkout under test comes after a release.

        With `is_latest` no cell is the record's, so each inherits, if need be from other versions on its axes."""
        self._record, self._is_latest = Record(matrix.folder), is_latest
        self._source_follows = cache(source_follows) if source_follows else None
        self._planner = selection.locked_planner(matrix)
        self._cells_by_name = cache(self._index)

    def check_record(self, case: Case) -> None:
        self._record.expected(case.name, "")

    def of(self, case: Case, cell: Cell, verdict: Verdict) -> Expectation | None:
        is_locked = cell.environment.subject.kind == "release" and not self._is_latest
        if is_locked and (own := self._record.expected(case.name, cell.id)):
            return own
        earlier: dict[str, list[tuple[tuple[object, ...], Expectation]]] = {}
        for other in self._cells_by_name(case).get(cell.name, ()):
            release, python = other.environment.subject.id, other.environment.stack.python
            is_level = self._is_latest or cell.environment.is_level_with(other.environment, case.info.varies)
            is_earlier = is_level and _has_same_writer(cell, other) and self._comes_before(release, cell)
            if is_earlier and (known := self._record.expected(case.name, other.id)):
                found = known._replace(release=release, python=python)
                earlier.setdefault(release, []).append((_nearness(case, cell, other), found))
        return inherited(verdict, [max(earlier[release])[1] for release in sorted(earlier, key=Version, reverse=True)])

    def _index(self, case: Case) -> dict[str, list[Cell]]:
        found: dict[str, list[Cell]] = {}
        for cell in selection.release_cells(self._planner, case):
            found.setdefault(cell.name, []).append(cell)
        return found

    def _comes_before(self, release: str, cell: Cell) -> bool:
        if cell.environment.subject.kind == "release":
            own = Version(cell.environment.subject.id)
            return Version(release) < own or (self._is_latest and Version(release) == own)
        return self._source_follows is not None and self._source_follows(release)


def _has_same_writer(cell: Cell, other: Cell) -> bool:
    """Or each reads its own files."""

    def writer(one: Cell) -> object:
        return None if one.params.get(WRITER) == one.environment.subject.id else one.params.get(WRITER)

    return writer(cell) == writer(other) or cell.params.get(WRITER) == other.params.get(WRITER)


def _nearness(case: Case, cell: Cell, other: Cell) -> tuple[object, ...]:
    """On each axis the newest version that is no newer than the cell's; then the cell's own stack."""
    ours, theirs = (
        [Version(pin or "0") for pin in one.environment.position(case.info.varies)] for one in (cell, other)
    )
    is_no_newer = [pin <= own for pin, own in zip(theirs, ours, strict=True)]
    return is_no_newer, theirs, other.environment.stack.name == cell.environment.stack.name
