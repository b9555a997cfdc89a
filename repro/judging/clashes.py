"""Versions that do not go together: with them, no case of the library got as far as using it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repro.judging.forms import Form, subject_name, versions_of
from repro.model.results import CellResult

# These say that the case is at fault, whatever the versions.
_OF_THE_CASE = ("control ", "no trigger")


class Clash(NamedTuple):
    library: str
    release: str
    """Empty if it holds for every release that was run with this version."""
    package: str
    version: str
    why: str

    @property
    def text(self) -> str:
        library = f"{self.library} {self.release}".strip()
        return f"{library} and {self.package} {self.version} do not go together. {self.why.rstrip('.')}."


def clashes_in(forms: Sequence[Form]) -> list[Clash]:
    real = [form for form in forms if not form.info.distilled]
    suspects: dict[tuple[str, str, str, str], str] = {}
    # A case about the import words it best.
    for form in sorted(real, key=lambda form: not _is_about_import(form)):
        for cell, axis, version in _stopped_by_an_axis(form):
            key = (form.info.library, subject_name(cell.subject), axis, version)
            suspects.setdefault(key, _why(form, cell))
    packages = {(library, axis) for library, _, axis, _ in suspects}
    working: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for form in real:
        for axis in (axis for library, axis in packages if library == form.info.library):
            for cell in (cell for cell in form.cells if _used_the_library(form, cell)):
                working[form.info.library, axis, versions_of(cell).get(axis, "")].add(subject_name(cell.subject))
    found = {}
    for (library, release, axis, version), why in suspects.items():
        if release not in working[library, axis, version]:
            found[library, release, axis, version] = why
        if not working[library, axis, version]:
            found.setdefault((library, "", axis, version), why)
    return [Clash(*key, why) for key, why in found.items()]


def _stopped_by_an_axis(form: Form) -> Iterator[tuple[CellResult, str, str]]:
    """The cells that never used the library, although one that differs only on that axis did."""
    for place, axis in enumerate(form.axes, 1):
        if axis not in form.info.varies:
            continue
        lines: dict[object, list[CellResult]] = defaultdict(list)
        for cell in form.trials:
            spot = form.spot(cell)
            lines[cell.subject, spot[:place], spot[place + 1 :]].append(cell)
        for line in lines.values():
            if any(_used_the_library(form, cell) for cell in line):
                yield from ((cell, axis, form.spot(cell)[place]) for cell in line if _was_stopped(form, cell))


def _is_about_import(form: Form) -> bool:
    return form.info.symptom.endswith(":<module>")


def _used_the_library(form: Form, cell: CellResult) -> bool:
    return cell.verdict == "pass" or (cell.verdict in ("bug", "other") and not _is_about_import(form))


def _was_stopped(form: Form, cell: CellResult) -> bool:
    if cell.verdict == "blocked":
        return not cell.signature.startswith(_OF_THE_CASE)
    return cell.verdict == "bug" and _is_about_import(form)


def _why(form: Form, cell: CellResult) -> str:
    if cell.verdict == "bug":
        return form.info.title or form.info.symptom
    return f"No case got to its trigger with them: {cell.cause or cell.signature or 'the cause is not known'}"
