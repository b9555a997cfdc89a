"""Sorts the cells of a run into case forms, and places each cell on its form's axes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

import msgspec

from repro.judging.history import History
from repro.model.results import WRITER, CaseInfo, CellResult, Results, Subject

STACK = "stack"
_KINDS = {"commit": "commit", "tree": "working tree", "patch": "patch"}

Spot = tuple[str, ...]
"""Where a cell stands, apart from its subject: its parameters in words, then its value on each axis."""


@dataclass
class Form:
    """A case as it runs on one library. A file may hold a real form and a distilled one."""

    info: CaseInfo
    histories: Mapping[str, History]
    cells: list[CellResult] = field(default_factory=list)

    @cached_property
    def trials(self) -> list[CellResult]:
        return [cell for cell in self.cells if not cell.control]

    @cached_property
    def is_script(self) -> bool:
        """A script has no fixed symptom, so two `bug` cells may have failed in different ways."""
        info = self.info
        # A script's title is its file name. A case without a report has a sentence there.
        titled_as_one = not info.title or PurePath(info.title).stem == info.case
        return info.report is None and titled_as_one and not info.distilled and len(self.trials) == len(self.cells)

    @cached_property
    def axes(self) -> list[str]:
        axes = [axis for axis in dict.fromkeys(self.info.varies) if axis != self.info.library]
        axes += [WRITER] if any(WRITER in cell.params for cell in self.cells) else []
        # Results need not say what varies. The stack then tells the cells apart.
        places = [(cell.subject, _spot(cell, axes), cell.stack) for cell in self.trials]
        return [STACK, *axes] if len(set(places)) > len({place[:2] for place in places}) else axes

    @cached_property
    def subjects(self) -> list[Subject]:
        """Releases, oldest first. Commits, trees and patches follow in the order of the run."""
        seen = dict.fromkeys(cell.subject for cell in self.cells)
        releases = {subject.id: subject for subject in seen if subject.kind == "release"}
        in_order = [releases[version] for version in self.history.ordered(releases)]
        return in_order + [subject for subject in seen if subject.kind != "release"]

    @cached_property
    def outside(self) -> set[Subject]:
        """The subjects to which the case does not apply at all. One cell says so for every spot."""
        declined = {cell.subject for cell in self.trials if cell.verdict == "n/a" and not cell.params}
        return declined - {cell.subject for cell in self.cells if cell.verdict != "n/a"}

    @property
    def history(self) -> History:
        return self.history_of(self.info.library)

    def history_of(self, axis: str) -> History:
        return self.histories.get(self.info.library if axis == WRITER else axis) or History()

    def spot(self, cell: CellResult) -> Spot:
        return _spot(cell, self.axes)

    def named(self, subjects: Iterable[Subject], caveat: bool = True) -> str:
        chosen = list(subjects)
        releases = self.history.in_words((subject.id for subject in chosen if subject.kind == "release"), caveat)
        sources = (subject_name(subject) for subject in chosen if subject.kind != "release")
        return ", ".join(filter(None, (releases, *sources)))


def forms_of(results: Results) -> list[Form]:
    """In the order of `results.cases`, then of the cells that it does not describe."""
    gaps = results.incomplete
    histories = {
        name: History(known, None if gaps is None else name not in gaps) for name, known in results.releases.items()
    }
    forms = {(info.case, info.distilled, info.library): Form(info, histories) for info in results.cases}
    described = {(info.case, info.distilled): info for info in results.cases}
    for cell in results.cells:
        key = (cell.case, cell.distilled, cell.subject.name)
        if key not in forms:
            info = described.get(key[:2]) or CaseInfo(case=cell.case, report=cell.report, distilled=cell.distilled)
            forms[key] = Form(msgspec.structs.replace(info, library=cell.subject.name), histories)
        forms[key].cells.append(cell)
    with_cells = {key[:2] for key, form in forms.items() if form.cells}
    return [form for key, form in forms.items() if form.cells or key[:2] not in with_cells]


def versions_of(cell: CellResult) -> Mapping[str, str]:
    return cell.pins or cell.versions


def subject_name(subject: Subject) -> str:
    """The id of a commit, a tree or a patch must not read as a version."""
    if subject.kind == "release":
        return subject.id
    release, plus, digest = subject.id.rpartition("+")
    return f"{_KINDS[subject.kind]} {release}{plus}{digest[:12]}"


def axis_name(axis: str) -> str:
    return "files written by" if axis == WRITER else axis


def _spot(cell: CellResult, axes: Sequence[str]) -> Spot:
    params = (
        value if isinstance(value, str) else f"{name}={value}" for name, value in cell.params.items() if name != WRITER
    )
    return (" ".join(params), *(_value(cell, axis) for axis in axes))


def _value(cell: CellResult, axis: str) -> str:
    if axis == WRITER:
        return str(cell.params.get(WRITER, ""))
    return cell.stack if axis == STACK else versions_of(cell).get(axis, "none")
