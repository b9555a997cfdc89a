"""The record as results, so that every table can be made from it with nothing run."""

import os
import shlex
from collections.abc import Iterator, Sequence

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.catalogue.matrix import BUILT_IN
from repro.catalogue.record import Record
from repro.judging.summary import Summary, summarize
from repro.model.results import CellResult, Results
from repro.planning import selection
from repro.support import files, machine


def recorded_results(catalogue: Catalogue, cases: Sequence[Case]) -> Results:
    """The record has each cell's verdict, signature and cause, and no traceback."""
    releases, incomplete = selection.known_releases(catalogue.matrix)
    cells = list(_recorded_cells(catalogue, cases))
    return Results(
        schema=files.SCHEMA,
        platform=machine.STACK_PLATFORM,
        cells=cells,
        cases=[case.info for case in cases],
        releases=releases,
        incomplete=incomplete,
        message_appendix=catalogue.matrix.message_appendix,
        planned=len(cells),
        is_the_record=True,
    )


def recorded_summary(catalogue: Catalogue, forms: Sequence[Case]) -> Summary | None:
    """Of the real form if the record shows its bug, else of the distilled one. None if it shows neither."""
    shown = (summary for summary in summarize(recorded_results(catalogue, forms)) if summary.shows_bug)
    return min(shown, key=lambda summary: summary.info.distilled, default=None)


def run_command(catalogue: Catalogue, flags: Sequence[str], cell_id: str) -> str:
    """The command that runs just this cell."""
    named = [] if catalogue.root == BUILT_IN else [f"--catalogue={os.path.relpath(catalogue.root)}"]
    return shlex.join(["repro", *named, "run", *flags, f"--cell={cell_id}"])


def _recorded_cells(catalogue: Catalogue, cases: Sequence[Case]) -> Iterator[CellResult]:
    matrix = catalogue.matrix
    record, planner = Record(matrix.folder), selection.locked_planner(matrix)
    for case in cases:
        for cell in selection.release_cells(planner, case):
            if expected := record.expected(case.name, cell.id):
                result = cell.result(expected.verdict, "", matrix.subjects)
                result.expected, result.expected_signature = expected.verdict, expected.signature
                result.signature, result.cause = expected.signature, record.cause(case.name, cell.id)
                result.detail, result.command = cell.inapplicable, run_command(catalogue, ["--matrix=full"], cell.id)
                yield result
