"""What the terminal and Markdown tables say, in order, before either is laid out."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from repro.judging.forms import Form, forms_of
from repro.judging.summary import Summary, summary_of
from repro.model.results import CaseInfo, Results
from repro.reporting import notices, pins
from repro.reporting.grid import REPORTERS, Grid, grid_of, sampled_axes

MOST_DIFFERENCES = 20
REPORT = re.compile(r"([A-Za-z0-9][A-Za-z0-9-]{0,38}/[A-Za-z0-9][A-Za-z0-9._-]{0,39})#([0-9]{1,9})")


@dataclass(frozen=True)
class ReportLine:
    case: str
    name: str
    report: str
    affected: str
    fix: str
    advice: str


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]
    """The first is the header."""
    notes: list[str] = field(default_factory=list)
    is_grid: bool = True
    """A grid that is too wide is split. Any other table wraps its cells."""


@dataclass(frozen=True)
class Document:
    warnings: list[str]
    differences_title: str
    differences: list[str]
    answers: list[ReportLine]
    tables: list[Table]
    advice: list[str]
    """Each holds flags to copy, so it is never wrapped."""
    closing: list[str]


def document_of(results: Results) -> Document:
    forms = forms_of(results)
    summaries = [summary_of(form) for form in forms]
    grids = [grid_of(form) for form in forms if any(cell.verdict != "n/a" for cell in form.cells)]
    found = notices.differences(forms)
    differences = [_difference(difference) for difference in found[:MOST_DIFFERENCES]]
    if rest := sum(len(difference.cells) for difference in found[MOST_DIFFERENCES:]):
        differences.append(f"And {rest:,} more; index.html has them all.")
    return Document(
        warnings=notices.warnings(results),
        differences_title=notices.differences_title(found),
        differences=differences,
        answers=[_answer(form, summary) for form, summary in zip(forms, summaries, strict=True)],
        tables=_brief([grid for grid in grids if _is_brief(grid)])
        + [_table(grid) for grid in grids if not _is_brief(grid)]
        + [table for form in forms if form.is_script for table in _environments(form)],
        advice=_advice(forms),
        closing=[" ".join(filter(None, (*legend(forms, grids), notices.tally(results))))],
    )


def name_of(info: CaseInfo) -> str:
    return info.case + (" (distilled)" if info.distilled else "")


def _difference(difference: notices.Difference) -> str:
    first, *rest = sorted(difference.cells, key=lambda cell: not cell.culprits)
    where = first.id + (" (distilled)" if first.distilled else "") + (f" and {len(rest):,} more" if rest else "")
    detail = f": {first.detail[:200].rstrip('.')}" if first.detail else ""
    return f"{where}: {difference.change}{detail}.{notices.blame_in(first)}"


def _answer(form: Form, summary: Summary) -> ReportLine:
    info = summary.info
    if summary.shows_bug:
        affected, fix = f"{info.library} {summary.affected}", summary.fix
        advice = f"Workaround: {summary.workaround}" if summary.workaround else ""
        if info.distilled and info.note:
            # It says where the real code is, and how to run that.
            advice = ". ".join(filter(None, (advice, info.note)))
    else:
        affected, fix = f"{info.library}: {summary.affected}", ""
        advice = info.note or next((cell.detail for cell in form.cells), "") if summary.status == "not run" else ""
    return ReportLine(info.case, name_of(info), info.report or "", affected, fix, advice)


def _is_brief(grid: Grid) -> bool:
    """A grid that has collapsed to one verdict takes one line of a table that all such share."""
    return len(grid.rows) == len(grid.columns) == 1 and not grid.notes and len(grid.form.trials) > 0


def _brief(grids: list[Grid]) -> list[Table]:
    rows = [
        [
            name_of(grid.form.info),
            "; ".join(filter(None, (f"{grid.corner} {grid.columns[0]}", grid.rows[0].versions))),
            grid.text(grid.rows[0].slots[0]),
        ]
        for grid in grids
    ]
    return [Table("", [["case", "ran on", "verdict"], *rows], is_grid=False)] if rows else []


def _table(grid: Grid) -> Table:
    title = name_of(grid.form.info)
    if grid.form.is_script and len(grid.rows) == 1:
        rows = [
            [label, ", ".join(mark.verdict for mark in slot.marks), "; ".join(mark.reason for mark in slot.marks)]
            for label, slot in zip(grid.columns, grid.rows[0].slots, strict=True)
        ]
        title = "; ".join(filter(None, (title, grid.rows[0].label)))
        return Table(title, [[grid.corner, "verdict", "error"], *rows], is_grid=False)
    rows = [[row.label, *map(grid.text, row.slots)] for row in grid.rows]
    return Table(title, [[grid.corner, *grid.columns], *rows], grid.footnotes)


def _environments(form: Form) -> list[Table]:
    """Each release has the dependencies of its day, and they may be what differs."""
    ran = [cell for cell in form.trials if cell.versions]
    places = {(cell.subject, form.spot(cell)[1 : 1 + len(form.info.varies)]): cell for cell in ran}
    rows = []
    ordered = sorted(places.items(), key=lambda item: item[0][1])
    for (_, text), group in groupby(ordered, lambda item: (item[0][1], pins.in_words(item[1]))):
        rows.append([form.named((subject for (subject, _), _ in group), caveat=False), text])
    return [Table("", [[form.info.library, "ran with"], *rows], is_grid=False)] if any(text for _, text in rows) else []


def _advice(forms: list[Form]) -> list[str]:
    lines = []
    for form in forms:
        for advice in dict.fromkeys(cell.advice for cell in form.cells if cell.advice):
            lines.append(f"{form.named({cell.subject for cell in form.cells if cell.advice == advice})}: {advice}")
    return lines[:MOST_DIFFERENCES]


def legend(forms: list[Form], grids: list[Grid]) -> list[str]:
    labels = (label for grid in grids for label in (*grid.columns, *(row.versions for row in grid.rows)))
    sampled = dict.fromkeys(axis for grid in grids for axis in sampled_axes(grid))
    return [
        (f"{REPORTERS} includes the reporter's version." if any(REPORTERS in label for label in labels) else ""),
        (
            "Distilled: the mechanism is rebuilt without the reported code."
            if any(form.info.distilled for form in forms)
            else ""
        ),
        (
            f"Ranges of {' and '.join(sampled)} hold one release per minor, not the patch releases between."
            if sampled
            else ""
        ),
        ("Releases that were not run may be affected too." if notices.leaves_out_releases(forms) else ""),
    ]
