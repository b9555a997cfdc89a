"""A cell: one reproduction, with one set of parameters, in one environment."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from repro.model.artifacts import Artifact
from repro.model.environment import Environment
from repro.model.job import Selection, Sham
from repro.model.reproduction import Reproduction
from repro.model.results import WRITER, CellResult, Param, Verdict
from repro.model.stack import Stack


@dataclass(frozen=True, eq=False)
class Cell:
    reproduction: Reproduction
    environment: Environment
    params: Mapping[str, Param] = field(default_factory=dict)
    is_control: bool = False
    control: Cell | None = None
    """The cell that must pass for this one's verdict to count."""
    writes: bool = False
    writer: Cell | None = None
    """The cell whose files this one starts with."""
    inapplicable: str = ""
    """The reason, if the cell is `n/a`."""
    fresh: bool = False
    seed: int = 0
    selection: Selection | None = None
    """With no `test`, the cell is a suite: one process that runs all these tests."""
    test: str = ""
    suite: Cell | None = None
    """The run of which this test's is a part."""
    sham: Sham | None = None
    traces_reach: bool = False

    @property
    def is_suite(self) -> bool:
        return self.selection is not None and not self.test

    @property
    def variant(self) -> str:
        """What tells this cell from the reproduction's others in the same environment."""
        parts = [
            value if isinstance(value, str) and name != WRITER else f"{name}-{value}"
            for name, value in self.params.items()
        ]
        # Only what pytest's -k can spell, so that any part of an id can choose cells.
        return re.sub(r"[^\w.+-]", "_", "-".join([*parts, "control"] if self.is_control else parts))

    @property
    def id(self) -> str:
        return (
            f"{self.test or self.reproduction.name}[{'-'.join(filter(None, (self.environment.label, self.variant)))}]"
        )

    @property
    def name(self) -> str:
        """The same on every revision. In a writer x reader case, each revision reads its own files."""
        variant = replace(self, params={key: value for key, value in self.params.items() if key != WRITER}).variant
        return f"{self.reproduction.name}[{variant}]" if variant else self.test or self.reproduction.name

    def again(self, seed: int) -> Cell:
        """An independent run: a new interpreter, with another hash seed."""
        return replace(
            self, fresh=True, seed=seed, suite=None, traces_reach=False, writer=self.writer and self.writer.again(seed)
        )

    def part(self, test: str) -> Cell:
        """One test of this suite, or of the suite that this test belongs to."""
        return replace(self, test=test, suite=self.suite or self)

    def result(self, verdict: Verdict, backend: str, axes: Collection[str]) -> CellResult:
        """What the plan alone says of the cell. `axes` names the packages whose versions are always given."""
        environment, info = self.environment, self.reproduction.info
        versions, subject = environment.versions, environment.subject
        shown = [*axes, *(layer.name for layer in environment.companions), *environment.asked_for]
        return CellResult(
            id=self.id,
            report=info.report,
            case=self.test or info.case,
            params=dict(self.params),
            control=self.is_control,
            distilled=info.distilled,
            stack=environment.stack.name,
            subject=subject,
            backend=backend,
            versions={},
            verdict=verdict,
            pins={
                "python": environment.stack.python,
                **{name: versions[name] for name in shown if name in versions},
                **environment.axes,
                subject.name: subject.id,
            },
            dependencies={layer.name: layer.version for layer in environment.dependencies},
        )


def with_suites(cells: Sequence[Cell]) -> list[Cell]:
    """Tests that are to run again get one suite for each file and environment."""
    groups: dict[object, list[Cell]] = {}
    for cell in cells:
        if cell.selection and cell.test and not cell.suite:
            groups.setdefault((cell.reproduction, cell.environment, cell.seed, cell.selection.file), []).append(cell)
    parts: dict[Cell, Cell] = {}
    for first, *others in groups.values():
        assert first.selection is not None
        wanted = tuple(dict.fromkeys(cell.test for cell in (first, *others)))
        suite = replace(
            first, test="", selection=Selection(first.selection.file, wanted, options=first.selection.options)
        )
        parts |= {cell: suite.part(cell.test) for cell in (first, *others)}
    return [parts.get(cell, cell) for cell in cells]


def by_environment(cells: Iterable[Cell]) -> dict[Stack, list[list[Cell]]]:
    """For each stack, the groups of cells that lay the same packages over it."""
    groups: dict[Stack, dict[tuple[Artifact, ...], list[Cell]]] = {}
    for cell in cells:
        groups.setdefault(cell.environment.stack, {}).setdefault(cell.environment.layers, []).append(cell)
    return {stack: list(by_layers.values()) for stack, by_layers in groups.items()}
