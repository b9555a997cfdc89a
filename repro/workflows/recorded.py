"""What the record says of a case, in the words of the table."""

from collections.abc import Iterator, Sequence

from repro.catalogue.case import Case
from repro.catalogue.matrix import Matrix
from repro.catalogue.record import Record
from repro.judging.summary import Summary, summarize
from repro.model.results import CellResult, Results
from repro.planning import selection
from repro.support import files


def recorded_summary(matrix: Matrix, forms: Sequence[Case]) -> Summary | None:
    """Of the real form if the record shows its bug, else of the distilled one. None if it shows neither."""
    releases, incomplete = selection.known_releases(matrix)
    results = Results(
        schema=files.SCHEMA,
        platform="",
        cells=[cell for case in forms for cell in _recorded_cells(matrix, case)],
        cases=[case.info for case in forms],
        releases=releases,
        incomplete=incomplete,
    )
    shown = (summary for summary in summarize(results) if summary.shows_bug)
    return min(shown, key=lambda summary: summary.info.distilled, default=None)


def _recorded_cells(matrix: Matrix, case: Case) -> Iterator[CellResult]:
    record = Record(matrix.folder)
    for cell in selection.release_cells(selection.locked_planner(matrix), case):
        if expected := record.expected(case.name, cell.id):
            yield cell.result(expected.verdict, "", matrix.subjects)
