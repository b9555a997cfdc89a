"""A case: the reproduction of one report, as a function in the catalogue."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement

from repro.api.declaration import Declaration
from repro.api.symptoms import Hangs, Raises, WrongValue, is_place
from repro.judging.verdicts import judge, judge_writer
from repro.model.cells import Cell
from repro.model.constraints import Constraints, admits, parsed
from repro.model.environment import Environment
from repro.model.job import Task
from repro.model.judgement import Judgement
from repro.model.observation import Observation
from repro.model.reproduction import Tested
from repro.model.results import WRITER, CaseInfo, KnownError, Param
from repro.model.revision import Revision


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    title: str
    path: Path
    module: str
    attribute: str
    declared: Declaration
    knows_its_axes = True

    @cached_property
    def needs(self) -> list[Requirement]:
        return [parsed(need) for need in self.declared.needs]

    @property
    def library(self) -> str:
        return self.needs[0].name

    @property
    def reports(self) -> list[str]:
        """Its own, and then the duplicates."""
        return [*filter(None, [self.declared.report]), *self.declared.duplicates]

    @property
    def has_control(self) -> bool:
        return bool(self.declared.workaround or self.declared.control)

    @property
    def has_writer(self) -> bool:
        return self.declared.writer is not None

    @property
    def causes(self) -> Mapping[str, str]:
        return self.declared.causes

    @property
    def intermittent(self) -> int:
        return self.declared.intermittent

    @cached_property
    def info(self) -> CaseInfo:
        declared = self.declared
        return CaseInfo(
            case=self.name,
            report=declared.report,
            duplicates=declared.duplicates,
            distilled=declared.distilled,
            title=self.title,
            library=self.library,
            symptom=self._symptom_in_words(),
            varies=[axis for axis in declared.varies if axis != self.library],
            workaround=declared.workaround,
            reporter=declared.reporter,
            note=declared.note,
            raises=self._known_error(declared.symptom) if isinstance(declared.symptom, Raises) else None,
            hangs_in=declared.symptom.inside if isinstance(declared.symptom, Hangs) else "",
            needs=[str(need) for need in self.needs[1:]],
            hides=declared.hides,
            params={name: list(values) for name, values in declared.params.items()},
        )

    def constrain(self, flags: Constraints) -> Constraints:
        # The library's own versions decide where the case applies. Only its extras are asked for.
        extras = [f"{self.library}[{extra}]" for extra in sorted(self.needs[0].extras)]
        others = [str(need) for need in self.needs[1:] if need.name != "python"]
        pythons = ",".join(str(need.specifier) for need in self.needs if need.name == "python")
        hides = (*self.declared.hides, *flags.hides)
        return flags.changed(home=self.library, needs=(*extras, *others), hides=hides).with_pythons(pythons)

    def inapplicable(self, revision: Revision) -> str:
        """Version numbers lie in checkouts, so there a case applies if its module exists."""
        if revision.release and not admits(self.needs[0], revision.release):
            return f"needs {self.needs[0]}"
        module = self.declared.module
        return f"the source has no {module}" if module and revision.lacks_module(module) else ""

    def cells(self, environments: Sequence[Environment]) -> list[Cell]:
        names = list(self.declared.params)
        combinations = [dict(zip(names, values, strict=True)) for values in product(*self.declared.params.values())]
        writers = [
            Cell(self, environment, params, writes=True)
            for environment in (environments if self.declared.writer else [])
            for params in combinations
            if not self._unmet(params, environment)
        ]
        cells = []
        for environment in environments:
            for params in combinations:
                if reason := self._unmet(params, environment):
                    cells.append(Cell(self, environment, params, inapplicable=reason))
                elif not self.declared.writer:
                    cells += self._with_control(environment, params, None)
            for writer in writers:
                written = writer.environment
                if written.is_level_with(environment, self.info.varies) and not self._unmet(writer.params, environment):
                    cells += self._with_control(environment, {**writer.params, WRITER: written.subject.id}, writer)
        return cells

    def task(self, cell: Cell) -> Task:
        declared = self.declared
        is_fresh = declared.fresh or bool(declared.intermittent)
        return Task(
            module=self.module,
            attribute=self.attribute,
            params=cell.params,
            fresh=is_fresh,
            shares_imports=not is_fresh,
            timeout=declared.timeout,
            hang_after=declared.symptom.after if isinstance(declared.symptom, Hangs) else None,
        )

    def judge(self, cell: Cell, seen: Observation, tested: Tested) -> Judgement:
        return judge_writer(seen, tested.modules) if cell.writes else judge(seen, self.declared.symptom, tested.modules)

    def _with_control(self, environment: Environment, params: Mapping[str, Param], writer: Cell | None) -> list[Cell]:
        control = Cell(self, environment, params, is_control=True, writer=writer) if self.has_control else None
        cell = Cell(self, environment, params, control=control, writer=writer)
        return [control, cell] if control else [cell]

    def _unmet(self, params: Mapping[str, Param], environment: Environment) -> str:
        if environment.release is None:
            return ""
        needs = [self.declared.param_needs[value] for value in params.values() if value in self.declared.param_needs]
        return next((f"needs {need}" for need in needs if not admits(parsed(need), environment.release)), "")

    def _known_error(self, symptom: Raises) -> KnownError:
        module, _, function = symptom.inside.partition(":")
        if not module.endswith(f".{self.name}"):
            return KnownError(*symptom)
        keywords = (node for node in ast.walk(ast.parse(self.path.read_bytes())) if isinstance(node, ast.keyword))
        if any(node.arg == "target" and ast.unparse(node.value) == function for node in keywords):
            return KnownError(*symptom, "thread")
        return KnownError(*symptom, "script" if is_place(symptom.inside, self.module, self.attribute) else "function")

    def _symptom_in_words(self) -> str:
        symptom = self.declared.symptom
        if isinstance(symptom, Raises):
            return f"{symptom.type} in {symptom.inside}"
        if isinstance(symptom, Hangs):
            return f"hangs in {symptom.inside}"
        return symptom.description if isinstance(symptom, WrongValue) else f"killed by {symptom.signal}"
