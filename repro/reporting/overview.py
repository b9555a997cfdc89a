"""The core cases in one grid, along the axis that they all vary on."""

from collections.abc import Sequence
from itertools import groupby

from repro.catalogue.matrix import CoreEntry
from repro.judging.forms import Form, forms_of
from repro.model.results import Results
from repro.reporting.document import Table, name_of

_WORDS = {"bug": "bug", "pass": "works", "other": "fails otherwise", "blocked": "cannot run"}
_NOT_RUN = "-"


def overview_of(results: Results, core: Sequence[CoreEntry]) -> Table | None:
    forms = forms_of(results)
    rows = [
        (form, entry)
        for entry in core
        for form in forms
        if form.info.case == entry.case and any(cell.verdict != "n/a" for cell in form.trials)
    ]
    shared = set.intersection(*({form.info.library, *form.info.varies} for form, _ in rows)) if rows else set()
    if len(rows) < 2 or not shared:
        return None
    axis, verdicts = min(shared), [_verdicts(form, entry, min(shared)) for form, entry in rows]
    history = rows[0][0].history_of(axis)
    versions = history.ordered(version for row in verdicts for version in row)
    columns = [list(run) for _, run in groupby(versions, lambda version: [row.get(version) for row in verdicts])]
    body = [
        [_label(form, entry), *(_WORDS.get(row.get(column[0], ""), _NOT_RUN) for column in columns)]
        for (form, entry), row in zip(rows, verdicts, strict=True)
    ]
    return Table("", [[axis, *map(_minors, columns)], *body], [f"{_NOT_RUN} was not run."])


def _verdicts(form: Form, entry: CoreEntry, axis: str) -> dict[str, str]:
    """Of the cells on one version, the one that tells most."""
    cells = [cell for cell in form.trials if entry.release in (None, cell.subject.id) and cell.verdict in _WORDS]
    return {cell.pins[axis]: cell.verdict for cell in sorted(cells, key=lambda cell: -[*_WORDS].index(cell.verdict))}


def _label(form: Form, entry: CoreEntry) -> str:
    info = form.info
    return f"{name_of(info)}{f' in {info.library} {entry.release}' if entry.release else ''}"


def _minors(versions: Sequence[str]) -> str:
    ends = (".".join(version.split(".")[:2]) for version in (versions[0], versions[-1]))
    return " to ".join(dict.fromkeys(ends))
