"""A cell: one task, with one set of parameters, on one stack and subject."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from repro.api.symptoms import Symptom
from repro.catalogue.cases import Case
from repro.judging.verdicts import ScriptFails
from repro.model.artifacts import Artifact
from repro.model.results import WRITER, CaseInfo, CellResult, Param, Subject, Verdict
from repro.model.stack import Stack


@dataclass(frozen=True, eq=False)
class Script:
    """A reporter's script, run as it is."""

    path: Path
    symptom: ScriptFails
    library: str
    varies: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def info(self) -> CaseInfo:
        symptom = self.symptom.match or "any failure"
        return CaseInfo(
            case=self.name,
            report=None,
            title=self.path.name,
            library=self.library,
            symptom=symptom,
            varies=[*self.varies],
        )


@dataclass(frozen=True, eq=False)
class Setting:
    """Where a cell runs."""

    stack: Stack
    subject: Subject
    layers: tuple[Artifact, ...]
    """The subject first, then its companions."""
    dependencies: tuple[Artifact, ...] = ()
    """What the layers need and the stack lacks."""
    axes: Mapping[str, str] = field(default_factory=dict)
    """The layers, besides the subject, that differ between the task's cells. They are part of the id."""
    hides: tuple[str, ...] = ()
    failure: str = ""
    """Why it could not be put together. Its cells are `error`."""

    @property
    def label(self) -> str:
        # Twelve digits tell the commits and hashes of one run apart.
        version = self.subject.id if self.subject.kind == "release" else self.subject.id[:12]
        return "-".join([self.stack.name, self.subject.name, version, *(f"{k}-{v}" for k, v in self.axes.items())])


@dataclass(frozen=True, eq=False)
class Cell:
    task: Case | Script
    setting: Setting
    params: Mapping[str, Param] = field(default_factory=dict)
    is_control: bool = False
    control: "Cell | None" = None
    """The cell that must pass for this one's verdict to count."""
    writes: bool = False
    writer: "Cell | None" = None
    """The cell whose files this one starts with."""
    inapplicable: str = ""
    """The reason, if the cell is `n/a`."""
    fresh: bool = False

    @property
    def variant(self) -> str:
        """What tells this cell from the task's others in the same setting."""
        parts = [
            value if isinstance(value, str) and name != WRITER else f"{name}-{value}"
            for name, value in self.params.items()
        ]
        # Only what pytest's -k can spell, so that the id runs the cell again.
        return re.sub(r"[^\w.+-]", "_", "-".join(parts + ["control"] * self.is_control))

    @property
    def id(self) -> str:
        return f"{self.task.name}[{'-'.join(filter(None, (self.setting.label, self.variant)))}]"

    @property
    def symptom(self) -> Symptom | ScriptFails:
        return self.task.declared.symptom if isinstance(self.task, Case) else self.task.symptom

    def result(self, verdict: Verdict, backend: str, axes: Collection[str]) -> CellResult:
        """What the plan alone says of the cell. `axes` names the stack's packages that are worth pinning."""
        setting = self.setting
        declared = self.task.declared if isinstance(self.task, Case) else None
        brought = {name: setting.stack.versions[name] for name in axes if name in setting.stack.versions}
        laid = {layer.name: layer.version for layer in setting.layers}
        return CellResult(
            id=self.id,
            report=declared.report if declared else None,
            case=self.task.name,
            params=dict(self.params),
            control=self.is_control,
            distilled=bool(declared and declared.distilled),
            stack=setting.stack.name,
            subject=setting.subject,
            backend=backend,
            versions={},
            verdict=verdict,
            pins={
                "python": setting.stack.python,
                **brought,
                **laid,
                **setting.axes,
                setting.subject.name: setting.subject.id,
            },
        )


def by_environment(cells: Iterable[Cell]) -> dict[Stack, list[list[Cell]]]:
    """For each stack, the groups of cells that lay the same packages over it."""
    groups: dict[Stack, dict[tuple[Artifact, ...], list[Cell]]] = {}
    for cell in cells:
        groups.setdefault(cell.setting.stack, {}).setdefault(cell.setting.layers, []).append(cell)
    return {stack: list(by_layers.values()) for stack, by_layers in groups.items()}
