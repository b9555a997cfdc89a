"""Runs cells, and runs them again in a better environment as long as they stop on something that can be supplied."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from packaging.version import Version

from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.results import CellResult
from repro.model.revision import Revision
from repro.running.runner import Runner
from repro.support.parallel import in_parallel

MOST_ADDITIONS = 10
_OWN_PYTHON = Version("{}.{}".format(*sys.version_info[:2]))


@dataclass(eq=False)
class Trial:
    """Cells that share their constraints: one release's, or both sides of a change."""

    constraints: Constraints
    plan: Callable[[Constraints], list[Cell]]
    cells: list[Cell] = field(default_factory=list)
    results: list[CellResult] = field(default_factory=list)


def settle(runner: Runner, trials: Sequence[Trial]) -> None:
    """Fills in each trial's cells and results, and the constraints that gave them. A trial may bring cells that ran."""
    wanted = {trial: _supplied(runner, trial) for trial in trials}
    for _ in range(MOST_ADDITIONS):
        planned = in_parallel(lambda pair: pair[0].plan(pair[1]), wanted.items(), width=6)
        changed = []
        for (trial, constraints), cells in zip(wanted.items(), planned, strict=True):
            if not trial.cells or _is_better(cells, trial.cells):
                trial.constraints, trial.cells = constraints, cells
                changed.append(trial)
        runner.run([cell for trial in changed for cell in trial.cells])
        for trial in changed:
            trial.cells = runner.parts(trial.cells)
            trial.results = [runner.result(cell) for cell in trial.cells]
        wanted = {trial: more for trial in changed if (more := _supplied(runner, trial)) != trial.constraints}


def cells_on(
    reproduction: Reproduction, revision: Revision, environment: Environment, fresh: bool = False
) -> list[Cell]:
    if reason := reproduction.inapplicable(revision):
        return [Cell(reproduction, environment, inapplicable=reason)]
    cells = reproduction.cells([environment])
    if not fresh:
        return cells
    controls = {cell: replace(cell, fresh=True) for cell in cells if cell.is_control}
    return [
        controls.get(cell) or replace(cell, fresh=True, control=cell.control and controls[cell.control])
        for cell in cells
    ]


def _supplied(runner: Runner, trial: Trial) -> Constraints:
    constraints = trial.constraints
    for cell in trial.cells:
        judgement, python = runner.judgement(cell), cell.environment.stack.python
        if judgement.python_too_old and Version(python) < _OWN_PYTHON:
            return trial.constraints.with_pythons(f">{python}.99")
        if judgement.missing_module and judgement.missing_module not in constraints.supplied:
            constraints = constraints.changed(supplied=(*constraints.supplied, judgement.missing_module))
    return constraints.changed(stated=()) if constraints == trial.constraints and _has_outgrown(trial) else constraints


def _has_outgrown(trial: Trial) -> bool:
    """Whether a release cannot run with the packages that a reporter had beside another."""
    own = trial.constraints.stated_with
    return bool(trial.results) and all(
        one.verdict == "blocked" and one.subject.kind == "release" and one.subject.id != own for one in trial.results
    )


def _is_better(new: Sequence[Cell], old: Sequence[Cell]) -> bool:
    def contents(cells: Sequence[Cell]) -> set[object]:
        return {(cell.environment.stack, cell.environment.layers) for cell in cells}

    def refusals(cells: Sequence[Cell]) -> set[object]:
        # That the index failed must be told, and not hidden behind the first run.
        return {
            cell.environment.subject for cell in cells if (why := cell.environment.refusal) and why.verdict != "error"
        }

    return contents(new) != contents(old) and refusals(new) <= refusals(old)
