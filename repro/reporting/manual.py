"""The record as Markdown for a repository's own docs: whole, with links, and with no limit of width."""

from collections.abc import Sequence
from itertools import groupby

from repro.catalogue.matrix import CoreEntry
from repro.judging.forms import Form, forms_of
from repro.judging.summary import summary_of
from repro.model.results import CaseInfo, Results
from repro.reporting import notices
from repro.reporting.document import REPORT, legend, name_of
from repro.reporting.grid import grid_of
from repro.reporting.layout import markdown_text
from repro.reporting.overview import overview_of


def core_grid(results: Results, core: Sequence[CoreEntry]) -> str:
    overview = overview_of(results, core)
    if overview is None:
        return ""
    header, *rows = overview.rows
    infos = {name_of(info): info for info in results.cases}
    labels = [_label(infos[row[0].partition(" in ")[0]]) for row in rows]
    return _table(
        [
            ["", f"{header[0]} {header[1]}", *header[2:]],
            *([label, *row[1:]] for label, row in zip(labels, rows, strict=True)),
        ]
    )


def full_table(results: Results) -> str:
    forms = sorted((form for form in forms_of(results) if summary_of(form).shows_bug), key=lambda one: one.info.library)
    blocks = []
    for library, group in groupby(forms, lambda form: form.info.library):
        own = list(group)
        blocks += [
            f"## {markdown_text(library)}",
            _table([["what goes wrong", "affected", "fix", "workaround or note"], *map(_row, own)]),
        ]
        blocks += [_grid(form) for form in own if form.axes]
    closing = [*legend(forms, [grid_of(form) for form in forms]), notices.tally(results)]
    return "\n\n".join([*blocks, markdown_text(" ".join(filter(None, closing)))])


def _label(info: CaseInfo) -> str:
    rebuilt = "(The mechanism is rebuilt without the reported code.)" if info.distilled else ""
    return " ".join(filter(None, (markdown_text(info.title), _link(info), rebuilt)))


def _row(form: Form) -> list[str]:
    info, summary = form.info, summary_of(form)
    note = f"Note: {info.note}" if info.note else ""
    texts = (summary.affected, summary.fix, ". ".join(filter(None, (summary.workaround, note))))
    return [f"{markdown_text(info.title)} `{info.case}` {_link(info)}".strip(), *map(markdown_text, texts)]


def _grid(form: Form) -> str:
    grid = grid_of(form)
    rows = [[grid.corner, *grid.columns], *([row.label, *map(grid.text, row.slots)] for row in grid.rows)]
    notes = "\n".join(f"- {markdown_text(note)}" for note in grid.footnotes)
    table = _table([list(map(markdown_text, row)) for row in rows])
    return "\n\n".join(filter(None, (f"### `{form.info.case}`", table, notes)))


def _link(info: CaseInfo) -> str:
    found = REPORT.fullmatch(info.report or "")
    return (
        f"[{found[1].partition('/')[2]} {found[2]}](https://github.com/{found[1]}/issues/{found[2]})" if found else ""
    )


def _table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])
