"""Cases x matrix -> cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

from packaging.version import Version

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.catalogue.environment_locks import EnvironmentLocks
from repro.catalogue.matrix import Matrix
from repro.model.cells import Cell, by_environment
from repro.model.constraints import Constraints, admits, parsed
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.packages.cache import Cache
from repro.planning.environments import Planner
from repro.planning.memory import LockedResolutions
from repro.planning.stacks import candidate_stacks
from repro.support.errors import UsageError, near_matches


def locked_planner(matrix: Matrix) -> Planner:
    return Planner(matrix, Cache(), memory=LockedResolutions(EnvironmentLocks(matrix.folder)))


def plan(catalogue: Catalogue, full: bool, stack: str | None = None, planner: Planner | None = None) -> list[Cell]:
    """The cells of a run on the locked releases, in the order that loads each stack and subject once."""
    planner = planner or locked_planner(catalogue.matrix)
    if full or not catalogue.matrix.core:
        cells = [cell for case in catalogue.cases for cell in release_cells(planner, case)]
    else:
        cells = _core_cells(catalogue, planner)
    if stack and all(cell.environment.stack.name != stack for cell in cells):
        catalogue.matrix.stack(stack)
    return in_order([cell for cell in cells if stack in (None, cell.environment.stack.name)])


def plan_source(
    catalogue: Catalogue, planner: Planner, revision: Revision, full: bool, stack: str | None
) -> list[Cell]:
    cases = cases_for(catalogue, revision.name)
    if not cases:
        raise UsageError(f"No case is about {revision.name}. To run a script on it, use `repro check SCRIPT`.")
    core = [case for case in cases if any(entry.case == case.name for entry in catalogue.matrix.core)]
    cells = []
    for case in cases if full else core or cases:
        constraints = case.constrain(Constraints(stack=stack, likely=case.declared.reporter))
        if stack and not _meets_needs(planner.matrix, revision, constraints):
            continue
        if reason := case.inapplicable(revision):
            cells.append(Cell(case, planner.placeholder(revision, constraints), inapplicable=reason))
            continue
        usable = (one for one in along_axes(planner, case, revision, constraints) if not one.refusal)
        cells += case.cells(list(islice(usable, None if full else 1)) or [planner.environment(revision, constraints)])
    return in_order(cells)


def shard(cells: Sequence[Cell], number: int, count: int) -> list[Cell]:
    """Share `number` of `count`, from 1. Neighbours stay together, and a cell stays with its control."""
    units = list(dict.fromkeys(cell.control or cell for cell in cells))
    ours = set(units[(number - 1) * len(units) // count : number * len(units) // count])
    return [cell for cell in cells if (cell.control or cell) in ours]


def named(cells: Sequence[Cell], cell_id: str) -> list[Cell]:
    """pytest's -k cannot do this: it ignores case, and takes any id that holds the given one."""
    if not (found := [cell for cell in cells if cell.id == cell_id]):
        raise UsageError(f"This matrix has no cell {cell_id}. --matrix=full --collect-only lists them all.")
    return found


def known_releases(matrix: Matrix) -> tuple[dict[str, list[str]], list[str]]:
    """For each subject its releases from the first that is run; and the subjects of which some may be unknown."""
    stacks = [matrix.stack(name) for name in matrix.specs]
    known, incomplete = {}, []
    for name, subject in matrix.subjects.items():
        lock = matrix.subject_lock(name) if subject.releases else None
        listed = subject.tested or [stack.versions[name] for stack in stacks if name in stack.versions]
        versions = {Version(version): version for version in [*(lock.on_index if lock else ()), *listed]}
        if listed:
            known[name] = [versions[version] for version in sorted(versions) if version >= min(map(Version, listed))]
            incomplete += [] if lock and lock.on_index else [name]
    return known, incomplete


def release_cells(planner: Planner, case: Case) -> list[Cell]:
    matrix, constraints = planner.matrix, case.constrain(Constraints())
    spec = matrix.subjects[case.library]
    cells, found = [], []
    for version in spec.tested:
        revision = Revision.of_release(case.library, matrix.releases(case.library)[version])
        if reason := case.inapplicable(revision):
            cells.append(Cell(case, planner.placeholder(revision, Constraints(home=case.library)), inapplicable=reason))
            continue
        environments = list(along_axes(planner, case, revision, constraints))
        # A release that cannot be installed is shown as such. A point on an axis that has no wheel is no cell.
        found += [one for one in environments if not one.refusal] or [
            one for one in environments[:1] if one.refusal and one.refusal.verdict != "n/a" and not case.info.varies
        ]
    if not spec.releases:
        found = list(_brought_environments(planner, case, constraints))
    if not found and (not cells or len(cells) < len(spec.tested)):
        raise UsageError(f"{case.path}: no stack of {case.library} meets its needs. Add one to matrix.toml.")
    return cells + case.cells(found)


def axis_points(matrix: Matrix, reproduction: Reproduction, constraints: Constraints) -> Iterator[Constraints]:
    """One for each combination of the locked releases that it varies along."""
    needs = [parsed(text) for text in (*constraints.needs, *constraints.flags, *constraints.frozen)]
    choices = {}
    for axis in filter(matrix.is_layered, reproduction.info.varies):
        listed = matrix.subjects[axis].axis or matrix.subjects[axis].releases
        if fitting := [one for one in listed if all(admits(need, one) for need in needs if need.name == axis)]:
            choices[axis] = fitting
    for point in product(*choices.values()):
        yield constraints.changed(axes=dict(zip(choices, point, strict=True)))


def along_axes(planner: Planner, case: Case, revision: Revision, constraints: Constraints) -> Iterator[Environment]:
    """One environment for each point on the case's axes."""
    brought = [axis for axis in case.info.varies if not planner.matrix.is_layered(axis)]
    for point in axis_points(planner.matrix, case, constraints):
        seen = set()
        for environment in planner.environments(revision, point):
            if environment.position(brought) not in seen:
                seen.add(environment.position(brought))
                yield environment
            if not brought:
                break


def cases_for(catalogue: Catalogue, library: str) -> list[Case]:
    """The cases that run the library's own code."""
    return [case for case in catalogue.cases if case.library == library and not case.declared.distilled]


def _brought_environments(planner: Planner, case: Case, constraints: Constraints) -> Iterator[Environment]:
    """Where each stack brings its own release of the library."""
    axes, seen = [axis for axis in case.declared.varies if not planner.matrix.is_layered(axis)], set()
    for point in axis_points(planner.matrix, case, constraints):
        for stack in planner.matrix.stacks_for(case.library):
            revision = Revision.of_version(case.library, stack.versions.get(case.library, "0"))
            on_stack = point.changed(stack=stack.name)
            if (
                case.library not in stack.versions
                or case.inapplicable(revision)
                or not _meets_needs(planner.matrix, revision, on_stack)
            ):
                continue
            environment = planner.environment(revision, on_stack)
            position = (*point.axes.values(), *environment.position(axes))
            if not environment.refusal and position not in seen:
                seen.add(position)
                yield environment


def _meets_needs(matrix: Matrix, revision: Revision, constraints: Constraints) -> bool:
    """Whether the stack that was named would be among the candidates, or is none of the library's."""
    free = candidate_stacks(matrix, revision, constraints.changed(stack=None))
    names = {stack.name for tier in free for stack in tier}
    own = {stack.name for stack in matrix.stacks_for(revision.name)}
    return constraints.stack in names or constraints.stack not in own


def in_order(cells: Sequence[Cell]) -> list[Cell]:
    for cell_id, count in Counter(cell.id for cell in cells).most_common(1):
        if count > 1:
            raise UsageError(f"Two cells are named {cell_id}. Give the case's parameters distinct values.")
    return [cell for groups in by_environment(cells).values() for group in groups for cell in group]


def _core_cells(catalogue: Catalogue, planner: Planner) -> list[Cell]:
    cells = []
    for entry in catalogue.matrix.core:
        forms = [case for case in catalogue.cases if case.name == entry.case]
        chosen = [
            cell
            for case in forms
            for cell in release_cells(planner, case)
            if cell.environment.stack.name == entry.stack
            and entry.release in (None, cell.environment.subject.id)
            and not cell.inapplicable
        ]
        if not chosen:
            close = "" if forms else near_matches(entry.case, [case.name for case in catalogue.cases])
            raise UsageError(
                f"{catalogue.matrix.path}: core: {entry.case} has no cell on {entry.stack}.{close} "
                "Name a case, stack and release of the full matrix."
            )
        cells += chosen
    return cells
