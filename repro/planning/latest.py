"""`--matrix=latest`: each maintained library's newest release, on the newest Python and dependencies that it admits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from packaging.version import Version

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.model.artifacts import Release
from repro.model.cells import Cell
from repro.model.constraints import Constraints, admits, parsed
from repro.model.judgement import Judgement
from repro.model.results import CellResult
from repro.model.revision import Revision
from repro.packages import index
from repro.packages.declarations import declarations_of
from repro.planning.environments import Planner
from repro.planning.selection import cases_for, in_order
from repro.sources.imports import imports_of
from repro.support.errors import HarnessError, ReproError, UsageError
from repro.support.parallel import in_parallel

# A library counts as maintained until another of the catalogue has a release that is so many years younger.
IDLE_YEARS = 2


@dataclass(frozen=True)
class Night:
    day: str
    prereleases: bool = False
    earlier: Sequence[CellResult] = ()
    """The cells of a run that is repeated with exactly its versions."""

    def constraints(self, case: Case) -> Constraints:
        # The library's stacks hold packages that a case may import without naming them in its needs.
        imports = sorted({module.partition(".")[0] for module in imports_of([case.path.read_bytes()])})
        wanted = case.constrain(Constraints(day=self.day, prereleases=self.prereleases, imports=tuple(imports)))
        cell = next((one for one in self.earlier if one.case == case.name and one.versions), None)
        if cell is None:
            return wanted
        pins = {name: pin for name, pin in (cell.pins | cell.dependencies).items() if name != case.library}
        python = pins.pop("python")
        return wanted.changed(pythons=f"=={python}.*", frozen=tuple(f"{name}=={pin}" for name, pin in pins.items()))

    def newest(self, library: str) -> Release | None:
        offered = index.releases(library)
        if not all(release.date for release in offered):
            raise HarnessError(f"The index gives no upload times for {library}. Use an index that does.")
        ran = {cell.subject.id for cell in self.earlier if cell.subject.name == library}
        out = [one for one in offered if one.date <= self.day and not one.yanked]
        out = [one for one in out if self.prereleases or not Version(one.version).is_prerelease]
        return next(reversed([one for one in offered if one.version in ran] or out), None)


def plan_latest(catalogue: Catalogue, planner: Planner, night: Night, source: Revision | None = None) -> list[Cell]:
    matrix = catalogue.matrix
    libraries = [
        name
        for name in ([source.name] if source else matrix.subjects)
        if matrix.is_layered(name) and matrix.uses_declared(name) and cases_for(catalogue, name)
    ]
    newest: dict[str, Revision] = {}
    cells: list[Cell] = []
    for name in libraries:
        try:
            if source:
                newest[name] = source
            elif release := night.newest(name):
                newest[name] = Revision.of_release(name, release)
        except ReproError as error:
            listed = Revision.of_version(name, matrix.subjects[name].releases[-1])
            unknown = replace(planner.placeholder(listed, Constraints()), refusal=Judgement("error", str(error)))
            cells += [Cell(case, unknown) for case in cases_for(catalogue, name)]
    if not newest and not cells:
        raise UsageError(
            f"No case is about {source.name if source else f'a library that was out on {night.day}'} "
            "with usable declarations. Use --matrix=full."
        )
    last = max((revision.date for revision in newest.values()), default=night.day)
    active = [one for one in newest.values() if one.date >= f"{int(last[:4]) - IDLE_YEARS}{last[4:]}"]

    def planned(pair: tuple[Case, Revision]) -> list[Cell]:
        case, revision = pair
        constraints = night.constraints(case)
        if reason := case.inapplicable(revision):
            return [Cell(case, planner.placeholder(revision, constraints), inapplicable=reason)]
        environment = planner.environment(revision, constraints)
        is_refused = environment.refusal and environment.refusal.verdict != "error"
        if is_refused and (outgrown := _outgrown_need(planner, case, revision, constraints)):
            return [Cell(case, environment, inapplicable=f"needs {outgrown}, which this release does not admit")]
        return case.cells([environment])

    pairs = [(case, revision) for revision in active for case in cases_for(catalogue, revision.name)]
    return in_order([*cells, *(cell for some in in_parallel(planned, pairs, width=4) for cell in some)])


def _outgrown_need(planner: Planner, case: Case, revision: Revision, constraints: Constraints) -> str:
    """A case about an old dependency says nothing of a release that demands a newer one."""
    own = planner.environment(revision, constraints.changed(needs=(), imports=(), frozen=()))
    if own.refusal or own.library is None:
        return ""
    wheel = planner.wheel(own.library, own.stack.python)
    declared = map(parsed, declarations_of(planner.cache, wheel).requirements(revision.name, own.stack.python))
    for demand, need in product(declared, case.needs[1:]):
        versions = [release.version for release in index.releases(need.name)] if demand.name == need.name else []
        if versions and not any(admits(demand, one) and admits(need, one) for one in versions):
            return str(need)
    return ""
