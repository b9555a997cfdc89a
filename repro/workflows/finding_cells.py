"""From a cell's id to the cell: one of the matrix, or one of a script that `try` ran on a release."""

import re
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.results import CellResult
from repro.planning import releases, selection
from repro.planning.constraints import merged
from repro.running.runner import Runner
from repro.sources.scripts import script_of
from repro.support import progress
from repro.support.errors import ReproError, UsageError, near_matches

_ON_A_RELEASE = re.compile(r"(?:-[a-z]+[\d.]+)*?-(?P<library>[a-z][\w.-]*?)-(?P<release>\d+(\.\w+)*)\]")


def cell_named(runner: Runner, cell_id: str, earlier: Sequence[CellResult], adds: Sequence[str]) -> Cell:
    """`earlier` are the results of a run, which know the versions that a script's cell had."""
    catalogue, name = runner.catalogue, cell_id.partition("[")[0]
    planner = selection.locked_planner(catalogue.matrix)
    cells = {cell.id: cell for case in catalogue.about(name) for cell in selection.release_cells(planner, case)}
    if cells and cell_id not in cells:
        some = near_matches(cell_id, list(cells)) or f" One of its cells is {[*cells][-1]}."
        raise UsageError(f"The matrix has no cell {cell_id}.{some}")
    if cells and adds:
        raise UsageError("A cell of the matrix has its locked packages. Leave out --with.")
    cell = cells.get(cell_id) or _of_a_script(runner, cell_id, earlier, adds)
    if reason := cell.inapplicable or (cell.environment.refusal and cell.environment.refusal.detail):
        raise ReproError(f"That cell has no environment: {reason.rstrip('.')}. Name another.")
    return cell


def _of_a_script(runner: Runner, cell_id: str, earlier: Sequence[CellResult], adds: Sequence[str]) -> Cell:
    matrix, label = runner.catalogue.matrix, cell_id.rpartition("[")[2]
    stacks = [name for name in (*matrix.specs, *matrix.bare_stacks.values()) if label.startswith(f"{name}-")]
    stack = max(stacks, key=len, default="")
    ran = next((cell for cell in earlier if cell.id == cell_id), None)
    named = _ON_A_RELEASE.fullmatch(label.removeprefix(stack))
    if stack and ran and ran.subject.kind == "release":
        library, release = ran.subject.name, ran.subject.id
    elif stack and named and not ran:
        library, release = named["library"], named["release"]
        progress.say("this is what the release declares. For just the versions of a run, name its --results")
    else:
        close = near_matches(cell_id, [case.name for case in runner.catalogue.cases])
        raise UsageError(f"{cell_id} is no cell of a case or of a release.{close} Give a whole id, such as NAME[...].")
    pins = {
        name: pin
        for name, pin in (ran.pins | ran.dependencies if ran else {}).items()
        if name not in (library, "python")
    }
    flags = Constraints(stack=stack, flags=tuple(adds), frozen=tuple(f"{name}=={pin}" for name, pin in pins.items()))
    script = script_of(b"pass", Path("/shell.py"), None).about(library)
    wanted = merged(matrix, script, flags, [library])
    (revision,) = releases.revisions_of(matrix, runner.cache, Requirement(f"{library}==={release}"), wanted)
    return Cell(script, runner.planner.environment(revision, wanted))
