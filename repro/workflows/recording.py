"""Writes verdicts to the record, and tells which cells it is out of date for."""

from collections.abc import Sequence

from repro.catalogue.cases import Catalogue
from repro.catalogue.inputs import InputDigests
from repro.catalogue.record import Record
from repro.model.cells import Cell
from repro.model.results import CellResult
from repro.packages.cache import Cache
from repro.planning import selection


def update_record(catalogue: Catalogue, digests: InputDigests, results: Sequence[CellResult]) -> int:
    """`digests` are from before the run, since a file may be edited during it. Returns how many verdicts changed."""
    planned = {cell.id: digests.of(cell) for cell in selection.plan(catalogue, full=True)}
    cache = Cache()
    with cache.writing(), cache.locked("record"):
        return Record(catalogue.matrix.folder).update(results, planned)


def out_of_date(catalogue: Catalogue, cells: Sequence[Cell], compares_inputs: bool) -> list[Cell]:
    """Those of each group in which the record lacks a cell, or has one that came from other inputs."""
    record, digests = Record(catalogue.matrix.folder), InputDigests(catalogue)
    groups = {cell: (cell.reproduction.name, digests.of(cell)) for cell in cells}
    stale = {
        (case, inputs)
        for cell, (case, inputs) in groups.items()
        if record.expected(case, cell.id) is None or (compares_inputs and not record.came_from(case, inputs))
    }
    return [cell for cell in cells if groups[cell] in stale]
