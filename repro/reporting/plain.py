"""The table for a terminal or a log."""

from collections.abc import Sequence

from repro.model.results import Results
from repro.reporting.document import ReportLine, Table, document_of
from repro.reporting.layout import WIDTH, aligned, finished, natural_widths, panels, shrunk, wrap
from repro.support.text import one_line

_GAP = "  "


def with_stacks(results: Results) -> str:
    stacks = dict.fromkeys(cell.stack for cell in results.cells if cell.versions)
    return f"Stack: {', '.join(stacks) or 'none'}\n{terminal(results)}"


def terminal(results: Results) -> str:
    document = document_of(results)
    differences = [line for text in document.differences for line in _hanging(text)]
    blocks = [
        [line for text in document.warnings for line in wrap(text, WIDTH)],
        [f"{document.differences_title}:", *differences] if differences else [],
        _answers(document.answers),
        *map(_table, document.tables),
        [one_line(text) for text in document.advice],
        [line for text in document.closing for line in wrap(text, WIDTH)],
    ]
    return "\n\n".join(finished(block) for block in blocks if block)


def recorded(results: Results, overview: Table | None) -> str:
    blocks = [_answers(document_of(results).answers), _table(overview) if overview else []]
    return "\n\n".join(finished(block) for block in blocks if block)


def _answers(answers: Sequence[ReportLine]) -> list[str]:
    """A line for each report, and under it the name of its case and what to do."""
    rows = [["report", "affected", "fix"], *([one.report or one.case, one.affected, one.fix] for one in answers)]
    widths = shrunk(natural_widths(rows), WIDTH - 2 * len(_GAP))
    lines = _header(rows[0], widths)
    for answer, row in zip(answers, rows[1:], strict=True):
        lines += _row(row, widths)
        name = answer.name if answer.report else answer.name.removeprefix(answer.case).strip()
        lines += _hanging(". ".join(filter(None, (name, answer.advice))))
    return lines if answers else []


def _table(table: Table) -> list[str]:
    if table.is_grid:
        parts = list(panels(table.rows, len(_GAP)))
    else:
        widths = natural_widths(table.rows)
        parts = [(list(range(len(widths))), shrunk(widths, WIDTH - len(_GAP) * (len(widths) - 1)))]
    lines = wrap(table.title, WIDTH)
    indent = _GAP if table.is_grid else ""
    for number, (columns, widths) in enumerate(parts):
        lines += [""] if number > 0 else []
        header, *rows = ([row[column] for column in columns] for row in table.rows)
        body = [line for row in rows for line in _row(row, widths)]
        lines += [indent + line for line in _header(header, widths) + body]
    return lines + [line for note in table.notes for line in _hanging(note)]


def _header(row: Sequence[str], widths: Sequence[int]) -> list[str]:
    return [*_row(row, widths), _GAP.join("-" * width for width in widths)]


def _row(row: Sequence[str], widths: Sequence[int]) -> list[str]:
    return [_GAP.join(cells) for cells in aligned(row, widths)]


def _hanging(text: str) -> list[str]:
    return [" " * (6 if number else 2) + line for number, line in enumerate(wrap(text, WIDTH - 6))]
