"""Cases x matrix -> cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from packaging.requirements import Requirement
from packaging.version import Version

from repro.catalogue.cases import Case, Catalogue
from repro.catalogue.matrix import Matrix
from repro.model.cells import Cell, Setting, by_environment
from repro.model.results import WRITER, Param, Subject
from repro.model.stack import Stack
from repro.planning.settings import admits, companion_sets, settings
from repro.sources.source import Source
from repro.support.errors import UsageError, near_matches

_parsed = cache(Requirement)


def plan(catalogue: Catalogue, full: bool, stack: str | None = None, source: Source | None = None) -> list[Cell]:
    """The cells of a run, in the order that loads each stack and subject once."""
    only = catalogue.matrix.stack(stack) if stack else None
    if source is not None:
        cells = _source_cells(catalogue, full, only, source)
    elif full or not catalogue.matrix.core:
        cells = [cell for case in catalogue.cases for cell in release_cells(catalogue.matrix, case)]
    else:
        cells = _core_cells(catalogue)
    for cell_id, count in Counter(cell.id for cell in cells).most_common(1):
        if count > 1:
            raise UsageError(f"Two cells are named {cell_id}. Give the case's parameters distinct values.")
    stacks = by_environment(cell for cell in cells if only in (None, cell.setting.stack))
    return [cell for groups in stacks.values() for group in groups for cell in group]


def shard(cells: Sequence[Cell], number: int, count: int) -> list[Cell]:
    """Share `number` of `count`, from 1. Neighbours stay together, and a cell stays with its control."""
    units = list(dict.fromkeys(cell.control or cell for cell in cells))
    ours = set(units[(number - 1) * len(units) // count : number * len(units) // count])
    return [cell for cell in cells if (cell.control or cell) in ours]


def known_releases(matrix: Matrix) -> dict[str, list[str]]:
    """For each subject, the versions that the matrix can run."""
    stacks = [matrix.stack(name) for name in matrix.specs]
    known = {
        name: subject.tested
        or sorted({stack.versions[name] for stack in stacks if name in stack.versions}, key=Version)
        for name, subject in matrix.subjects.items()
    }
    return {name: versions for name, versions in known.items() if versions}


def release_cells(matrix: Matrix, case: Case) -> list[Cell]:
    stacks, spec = matrix.stacks_for(case.library), matrix.subjects[case.library]
    cells = []
    found = [] if spec.releases else list(settings(matrix, case, None, {}, stacks))
    for version in spec.tested:
        release = matrix.releases(case.library)[version]
        if admits(case.needs[0], version):
            found += settings(matrix, case, release, spec.companions_of(version), stacks)
        else:
            nowhere = Setting(stacks[0], Subject("release", case.library, version), ())
            cells.append(Cell(case, nowhere, inapplicable=f"needs {case.needs[0]}"))
    if not found and (not cells or len(cells) < len(spec.tested)):
        raise UsageError(f"{case.path}: no stack of {case.library} meets its needs. Add one to matrix.toml.")
    return cells + case_cells(case, found)


def case_cells(case: Case, places: Sequence[Setting], fresh: bool = False) -> list[Cell]:
    """The case's cells in these settings, each after its control."""
    names = list(case.declared.params)
    combinations = [dict(zip(names, values, strict=True)) for values in product(*case.declared.params.values())]
    writers = [
        Cell(case, place, params, writes=True, fresh=fresh)
        for place in (places if case.declared.writer else [])
        for params in combinations
        if not _unmet(case, params, place)
    ]
    cells = []
    for place in places:
        for params in combinations:
            if reason := _unmet(case, params, place):
                cells.append(Cell(case, place, params, inapplicable=reason))
            elif not case.declared.writer:
                cells += _with_control(case, place, params, None, fresh)
        for writer in writers:
            alike = (writer.setting.stack, writer.setting.axes) == (place.stack, place.axes)
            if alike and not _unmet(case, dict(writer.params), place):
                cells += _with_control(case, place, {**writer.params, WRITER: writer.setting.subject.id}, writer, fresh)
    return cells


def source_settings(matrix: Matrix, case: Case, source: Source, only: Stack | None) -> Iterator[Setting]:
    """Every setting in which the case could run on the source, the likeliest first."""
    for stack in [only] if only else _likeliest_first(matrix, case):
        for companions in companion_sets(matrix, source):
            yield from settings(matrix, case, source, companions, [stack])


def source_case_cells(case: Case, source: Source, places: Sequence[Setting], fresh: bool = False) -> list[Cell]:
    """Version numbers lie in checkouts, so there a case applies if its module exists."""
    module = case.declared.module
    if source.release and not admits(case.needs[0], source.release):
        return [Cell(case, place, inapplicable=f"needs {case.needs[0]}") for place in places[:1]]
    if module and not source.has_module(module):
        return [Cell(case, place, inapplicable=f"the source has no {module}") for place in places[:1]]
    return case_cells(case, places, fresh)


def cases_for(catalogue: Catalogue, library: str) -> list[Case]:
    """The cases that run the library's own code."""
    return [case for case in catalogue.cases if case.library == library and not case.declared.distilled]


def _with_control(case: Case, place: Setting, params: dict[str, Param], writer: Cell | None, fresh: bool) -> list[Cell]:
    control = Cell(case, place, params, is_control=True, writer=writer, fresh=fresh) if case.has_control else None
    cell = Cell(case, place, params, control=control, writer=writer, fresh=fresh)
    return [control, cell] if control else [cell]


def _unmet(case: Case, params: dict[str, Param], place: Setting) -> str:
    needs = [case.declared.param_needs[value] for value in params.values() if value in case.declared.param_needs]
    if place.subject.kind not in ("release", "patch"):
        return ""
    version = place.layers[0].version.partition("+")[0] if place.layers else place.subject.id
    return next((f"needs {need}" for need in needs if not admits(_parsed(need), version)), "")


def _core_cells(catalogue: Catalogue) -> list[Cell]:
    cells = []
    for entry in catalogue.matrix.core:
        forms = [case for case in catalogue.cases if case.name == entry.case]
        chosen = [
            cell
            for case in forms
            for cell in release_cells(catalogue.matrix, case)
            if cell.setting.stack.name == entry.stack
            and entry.release in (None, cell.setting.subject.id)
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


def _source_cells(catalogue: Catalogue, full: bool, only: Stack | None, source: Source) -> list[Cell]:
    matrix = catalogue.matrix
    cases = cases_for(catalogue, source.subject.name)
    if not cases:
        raise UsageError(f"No case is about {source.subject.name}. To run a script on it, use `repro check SCRIPT`.")
    core = [case for case in cases if any(entry.case == case.name for entry in matrix.core)]
    cells = []
    for case in cases if full else core or cases:
        stacks = [only] if only else _likeliest_first(matrix, case)
        places = list(settings(matrix, case, source, companion_sets(matrix, source)[0], stacks))
        cells += source_case_cells(case, source, places if full else places[:1])
    return cells


def _likeliest_first(matrix: Matrix, case: Case) -> list[Stack]:
    """The library's stacks, with the one that the reporter had first."""

    def differences(stack: Stack) -> int:
        known = {name: version for name, version in case.declared.reporter.items() if name in stack.versions}
        return sum(stack.versions[name].split(".")[:2] != version.split(".")[:2] for name, version in known.items())

    return sorted(matrix.stacks_for(case.library), key=differences)
