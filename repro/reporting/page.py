"""index.html: one file that works offline. Its script only filters and shows what is worked out here."""

import base64
import hashlib
from pathlib import Path

import msgspec
lazy from jinja2 import Environment

from repro.judging.forms import Form, axis_name, forms_of, subject_name, versions_of
from repro.judging.standing import charts_of, coverage
from repro.judging.summary import summary_of
from repro.model.results import CellResult, Results
from repro.reporting import notices
from repro.reporting.document import REPORT, legend
from repro.reporting.grid import Grid, grid_of, reason_of
from repro.reporting.page_errors import error_rules, errors_of
from repro.reporting.page_picks import Tables, choices_of, pickers_of
from repro.support.text import inert

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("dom.js", "picks.js", "paste.js", "search.js", "cards.js", "cell.js", "app.js")


class _Pool:
    """Thousands of cells repeat the same lines and versions, so the page holds each once and cells hold numbers."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self.texts: list[list[int]] = []
        self._numbers: dict[str, int] = {}

    def add(self, text: str) -> int:
        if text not in self._numbers:
            self._numbers[text] = len(self.texts)
            self.texts.append([self.lines.setdefault(line, len(self.lines)) for line in inert(text).split("\n")])
        return self._numbers[text]


def html(results: Results) -> str:
    # Only this function needs it, and most commands never write a page.

    style = _asset("page.css")
    script = "\n".join(map(_asset, _SCRIPTS))
    # Without "<", nothing in the data can end its element. Without "#", a log that prints the page sees no command.
    data = msgspec.json.encode(_data(results)).decode().replace("<", "\\u003c").replace("#", "\\u0023")
    template = Environment(autoescape=True, keep_trailing_newline=True).from_string(_asset("page.html"))
    return template.render(style=style, script=script, data=data, style_hash=_hash(style), script_hash=_hash(script))


def _data(results: Results) -> dict[str, object]:
    forms = forms_of(results)
    grids = [grid_of(form) for form in forms]
    numbers = {id(cell): number for number, cell in enumerate(cell for form in forms for cell in form.cells)}
    real = {form.info.case: form.info.library for form in forms if not form.info.distilled}
    found, pool = notices.differences(forms), _Pool()
    cells = [cell for number, form in enumerate(forms) for cell in _cells(form, number, numbers, pool)]
    charts, clashes = charts_of(forms)
    choices = choices_of(charts, results.releases)
    tables = Tables(choices)
    described = [
        _form(grid, real, numbers) | {"axes": chart.axes, "table": tables.add(chart), "errors": errors_of(chart.form)}
        for grid, chart in zip(grids, charts, strict=True)
    ]
    return {
        "isRecord": results.is_the_record,
        "tally": inert(notices.tally(results)),
        "warnings": notices.warnings(results),
        "legend": [inert(text) for text in legend(forms, grids) if text],
        "differencesTitle": notices.differences_title(found),
        "differences": [
            {"change": inert(one.change), "cells": [numbers[id(cell)] for cell in one.cells]} for one in found
        ],
        "choices": choices,
        "pickers": pickers_of(charts, choices),
        "clashes": [{**clash._asdict(), "why": inert(clash.text)} for clash in clashes],
        "standings": list(tables.standings),
        "parts": list(tables.parts),
        "errorRules": error_rules(results),
        "forms": described,
        "cells": cells,
        "lines": list(pool.lines),
        "texts": pool.texts,
    }


def _form(grid: Grid, real: dict[str, str], numbers: dict[int, int]) -> dict[str, object]:
    form, summary = grid.form, summary_of(grid.form)
    info = form.info
    texts = {
        "name": info.case,
        "title": info.title,
        "library": info.library,
        # A distilled form runs on the base library, but is looked for under the one that its report is about.
        "home": real.get(info.case, info.library) if info.distilled else info.library,
        "symptom": info.symptom,
        "note": info.note,
        "reporter": ", ".join(f"{name} {version}" for name, version in info.reporter.items()),
        "affected": summary.affected,
        "fix": (summary.fix if summary.shows_bug else ""),
        "workaround": summary.workaround,
        "coverage": coverage(form),
        "corner": grid.corner,
    }
    rows = [
        {
            "label": inert(row.label),
            "slots": [
                {
                    "text": grid.text(slot),
                    "verdict": slot.marks[0].verdict if slot.marks else "not run",
                    "cells": [numbers[id(cell)] for cell in slot.cells],
                }
                for slot in row.slots
            ],
        }
        for row in grid.rows
    ]
    return {name: inert(text) for name, text in texts.items()} | {
        "reports": [_report(report) for report in (info.report, *info.duplicates) if report],
        "distilled": info.distilled,
        "status": summary.status,
        "columns": [inert(label) for label in grid.columns],
        "rows": rows,
        "notes": [inert(note) for note in grid.footnotes],
    }


def _report(report: str) -> dict[str, str]:
    issue = REPORT.fullmatch(report)
    return {"name": inert(report), "url": f"https://github.com/{issue[1]}/issues/{issue[2]}" if issue else ""}


def _cells(form: Form, number: int, numbers: dict[int, int], pool: _Pool) -> list[dict[str, object]]:
    places = {(cell.subject, form.spot(cell), cell.control): numbers[id(cell)] for cell in form.cells}
    return [
        {
            "id": inert(cell.id),
            "form": number,
            "subject": subject_name(cell.subject),
            "verdict": cell.verdict,
            "control": cell.control,
            "at": pool.add("\n".join(form.spot(cell)[1:])),
            "everywhere": cell.subject in form.outside,
            "twin": places.get((cell.subject, form.spot(cell), not cell.control)),
            "seconds": cell.seconds,
            "pins": pool.add("\n".join(f"{name} {version}" for name, version in versions_of(cell).items())),
            "text": [pool.add(text) for text in _texts(cell)],
        }
        for cell in form.cells
    ]


def _texts(cell: CellResult) -> tuple[str, ...]:
    """In the order of FIELDS in dom.js."""
    source = f"{cell.subject.name} {cell.subject.kind} {cell.subject.id}"
    return (
        cell.detail,
        cell.signature,
        reason_of(cell, is_script=False) if cell.verdict in ("other", "blocked") else "",
        cell.traceback,
        cell.output,
        cell.command,
        ", ".join(f"{name} {version}" for name, version in cell.versions.items()),
        ", ".join(f"{axis_name(name)} {value}" for name, value in cell.params.items()),
        ": ".join(filter(None, (cell.expected, cell.expected_signature))),
        f"{source}, stack {cell.stack}" + (f", {cell.backend} backend" if cell.backend else ""),
    )


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
