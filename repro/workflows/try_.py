"""`try`: a reproduction on every release that a requirement admits."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import msgspec
from packaging.requirements import Requirement
from packaging.version import Version

from repro.model import results
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.results import CellResult, Culprit, Results
from repro.model.revision import Revision
from repro.packages.declarations import without_marker
from repro.planning import releases
from repro.planning.constraints import merged
from repro.running.runner import Runner
from repro.sources.scripts import Script
from repro.support.errors import UsageError
from repro.support.parallel import in_parallel
from repro.workflows.blame import Mixer, Side, blamed
from repro.workflows.intermittence import confirmed
from repro.workflows.printing import Printed, by_output
from repro.workflows.trials import Trial, cells_on, settle

CELL_LIMIT = 5000
Point = tuple[Revision, ...]


class Tried(NamedTuple):
    results: Results
    printed: Sequence[Printed] = ()
    """If no release shows a bug, and they print different things."""
    boundary: Sequence[CellResult] = ()
    """The older and the newer cell of the last place where `bug` meets `pass`."""
    culprits: Sequence[Culprit] = ()


def try_across(runner: Runner, reproduction: Reproduction, across: Sequence[Requirement], flags: Constraints) -> Tried:
    """The first requirement names the subject."""
    matrix, names = runner.catalogue.matrix, [need.name for need in across]
    if len(set(names)) != len(across) or len(across) > 2:
        raise UsageError("Give --across once, or twice with two different packages.")
    constraints = with_extras(merged(matrix, reproduction, flags, names), across)
    axes = [releases.revisions_of(matrix, runner.cache, need, constraints) for need in across]
    points: list[Point] = list(product(*axes))
    count = len(points) * (len(axes[0]) if reproduction.has_writer else 1)
    if count > CELL_LIMIT:
        raise UsageError(f"That is {count} cells; the limit is {CELL_LIMIT}. Narrow --across.")
    # Each release is settled by itself, so that its verdict does not depend on which others were asked for.
    groups = [points] if reproduction.has_writer else [[point] for point in points]
    trials = [Trial(constraints, partial(cells_at, runner, reproduction, group)) for group in groups]
    settle(runner, trials)
    known = {name: known_releases(runner, name, axis) for name, axis in zip(names, axes, strict=True)}
    first_runs = {cell: result for trial in trials for cell, result in zip(trial.cells, trial.results, strict=True)}
    revisions = {one.subject: one for one in axes[0]}

    @cache
    def blame(failing: Cell, passing: Cell) -> list[Culprit]:
        # Tests are judged one by one, and the search judges a reproduction as a whole.
        if names[0] == "python" or len(axes) > 1 or reproduction.has_writer or failing.test:
            return []
        ends = {cell: trial for trial in trials for cell in trial.cells if cell in (failing, passing)}
        before, after = (
            Side(revisions[cell.environment.subject], cell.environment, ends[cell].constraints) for cell in ends
        )
        mixer = Mixer(runner, reproduction, before, after)
        return blamed(mixer, "bug" if next(iter(ends)) is failing else "pass") if mixer.can_mix else []

    cells, boundary = confirmed(runner, first_runs, blame)
    infos = [
        msgspec.structs.replace(reproduction.info, case=name) for name in dict.fromkeys(cell.case for cell in cells)
    ]
    found = results.complete(cells, infos, known)
    found.yanked = [f"{one.name} {one.subject.id}" for axis in axes for one in axis if one.offer.yanked]
    passing = [cell for cell, result in first_runs.items() if result.verdict == "pass"]
    only_prints = isinstance(reproduction, Script) and all(cell.verdict != "bug" for cell in cells)
    outputs = by_output(runner, passing) if only_prints else []
    if boundary is None or names[0] == "python":
        return Tried(found, outputs if len(outputs) > 1 else ())
    ends = [result for cell, result in first_runs.items() if cell in boundary]
    return Tried(found, boundary=ends, culprits=blame(*boundary))


def with_extras(constraints: Constraints, across: Sequence[Requirement]) -> Constraints:
    return constraints.changed(
        flags=(*constraints.flags, *(without_marker(need, "") for need in across if need.extras))
    )


def cells_at(
    runner: Runner, reproduction: Reproduction, points: Sequence[Point], constraints: Constraints
) -> list[Cell]:
    def environment(point: Point) -> Environment:
        revision, *others = point
        wanted = constraints
        for axis in point if revision.name == "python" else others:
            wanted = releases.at(wanted, axis)
        if reproduction.inapplicable(revision):
            return runner.planner.placeholder(revision, wanted)
        return runner.planner.environment(revision, wanted)

    found = list(zip(points, in_parallel(environment, points, width=4), strict=True))
    applying = [one for point, one in found if not reproduction.inapplicable(point[0])]
    others = [cell for point, one in found if one not in applying for cell in cells_on(reproduction, point[0], one)]
    return others + reproduction.cells(applying)


def known_releases(runner: Runner, name: str, tried: Sequence[Revision]) -> list[str]:
    """Also the releases that --across leaves out, so that no range in the table covers one."""
    matrix = runner.catalogue.matrix
    if name == "python":
        return list(matrix.bare_stacks)
    final = (release.version for release in releases.admitted_releases(matrix, runner.cache, Requirement(name)))
    return sorted({*(revision.subject.id for revision in tried), *final}, key=Version)
