"""A form's cells as a grid: subjects across, everything else down, equal neighbours collapsed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from repro.judging.forms import Form, Spot, axis_name
from repro.judging.history import is_meant
from repro.model.results import WRITER, CellResult, Subject

REPORTERS = "*"


class Mark(NamedTuple):
    """What a grid shows of a cell. Cells are equal if their marks are."""

    verdict: str
    reason: str = ""


Marks = tuple[Mark, ...]


@dataclass(frozen=True)
class Slot:
    marks: Marks
    """Empty if nothing was run here."""
    cells: list[CellResult]


@dataclass(frozen=True)
class Row:
    label: str
    slots: list[Slot]
    versions: str
    """The label without the parameters."""


@dataclass(frozen=True)
class Grid:
    form: Form
    columns: list[str]
    rows: list[Row]
    notes: dict[Mark, int]
    """The number of each mark that has a reason."""

    @property
    def corner(self) -> str:
        return ("read by " if WRITER in self.form.axes else "") + self.form.info.library

    def text(self, slot: Slot) -> str:
        words = (f"{mark.verdict} ({self.notes[mark]})" if mark.reason else mark.verdict for mark in slot.marks)
        return ", ".join(words) or "not run"

    @property
    def footnotes(self) -> list[str]:
        return [f"({number}) {mark.reason}" for mark, number in self.notes.items()]


class _Band(NamedTuple):
    """Rows that have become one: its values on each dimension, and what it shows for each subject."""

    values: tuple[tuple[str, ...], ...]
    marks: dict[Subject, Marks]
    spots: list[Spot]


def grid_of(form: Form) -> Grid:
    placed: dict[Spot, dict[Subject, list[CellResult]]] = defaultdict(lambda: defaultdict(list))
    outside: dict[Subject, list[CellResult]] = defaultdict(list)
    tried = {(cell.subject, form.spot(cell)) for cell in form.trials}
    for cell in form.cells:
        spot = form.spot(cell)
        if cell.subject in form.outside:
            outside[cell.subject].append(cell)
        elif not cell.control:
            placed[spot][cell.subject].append(cell)
        elif (cell.subject, spot) not in tried:
            placed[(f"{spot[0]} control".strip(), *spot[1:])][cell.subject].append(cell)
    singles = [
        _Band((), {subject: _marks(form, cells) for subject, cells in row.items()}, [spot])
        for spot, row in placed.items()
    ]
    bands = _collapse(form, singles, 0) or [_Band((), {}, [])]
    shown = {
        subject: [_marks(form, outside[subject]) or band.marks.get(subject, ()) for band in bands]
        for subject in form.subjects
    }
    columns = [list(subjects) for _, subjects in groupby(form.subjects, shown.__getitem__)]

    def slot(number: int, subjects: list[Subject]) -> Slot:
        cells = [cell for one in subjects for spot in bands[number].spots for cell in placed[spot].get(one, ())]
        return Slot(shown[subjects[0]][number], cells + [cell for one in subjects for cell in outside[one]])

    rows = [_row(form, band, [slot(number, column) for column in columns]) for number, band in enumerate(bands)]
    explained = dict.fromkeys(mark for row in rows for one in row.slots for mark in one.marks if mark.reason)
    notes = {mark: number for number, mark in enumerate(explained, 1)}
    return Grid(form, [_column(form, column) for column in columns], rows, notes)


def sampled_axes(grid: Grid) -> list[str]:
    """The axes whose ranges in this grid leave out patch releases."""
    form = grid.form
    ranged = [form.info.library] if any(" to " in label for label in grid.columns) else []
    ranged += form.axes if any(" to " in row.versions for row in grid.rows) else []
    return [axis for axis in ranged if axis != WRITER and form.history_of(axis).is_sampled]


def reason_of(cell: CellResult, is_script: bool) -> str:
    if cell.verdict in ("flaky", "error"):
        return cell.detail
    if cell.verdict in ("pass", "n/a"):
        return ""
    if is_script:
        return "; ".join(filter(None, (cell.detail or cell.signature, cell.cause)))
    if cell.verdict == "bug":
        return ""
    return cell.cause or f"{cell.signature or cell.detail or cell.verdict}; the cause is not known"


def _marks(form: Form, cells: Iterable[CellResult]) -> Marks:
    return tuple(sorted({Mark(cell.verdict, reason_of(cell, form.is_script)) for cell in cells}))


def _collapse(form: Form, bands: list[_Band], depth: int) -> list[_Band]:
    """Neighbours on dimension `depth` become one if everything below them is equal."""
    if depth > len(form.axes):
        return bands
    groups: dict[str, list[_Band]] = defaultdict(list)
    for band in bands:
        groups[band.spots[0][depth]].append(band)
    below = {value: _collapse(form, group, depth + 1) for value, group in groups.items()}
    looks = {value: tuple((band.values, frozenset(band.marks.items())) for band in below[value]) for value in below}
    if depth:
        order = form.history_of(form.axes[depth - 1]).ordered(groups)
    else:
        # Parameters have no order, so all equal ones are neighbours.
        rank = {look: number for number, look in enumerate(dict.fromkeys(looks.values()))}
        order = sorted(groups, key=lambda value: rank[looks[value]])
    merged = []
    for _, run in groupby(order, looks.__getitem__):
        values = tuple(run)
        for alike in zip(*(below[value] for value in values), strict=True):
            spots = [spot for band in alike for spot in band.spots]
            merged.append(_Band((values, *alike[0].values), alike[0].marks, spots))
    return merged


def _row(form: Form, band: _Band, slots: list[Slot]) -> Row:
    params, *axes = band.values or ((),)
    versions = "; ".join(
        f"{axis_name(axis)} {form.history_of(axis).in_words(values, caveat=False)}{_star(form, axis, values)}"
        for axis, values in zip(form.axes, axes, strict=False)
    )
    return Row("; ".join(filter(None, (", ".join(params), versions))), slots, versions)


def _column(form: Form, subjects: list[Subject]) -> str:
    releases = [subject.id for subject in subjects if subject.kind == "release"]
    return form.named(subjects, caveat=False) + _star(form, form.info.library, releases)


def _star(form: Form, axis: str, versions: Sequence[str]) -> str:
    return REPORTERS if any(is_meant(form.info.reporter.get(axis), version) for version in versions) else ""
