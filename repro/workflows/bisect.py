"""Chooses the cells of a bisection, among releases or among commits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from packaging.requirements import Requirement

from repro.catalogue.cases import Case
from repro.judging.bisection import USABLE, Boundary, narrow, usable_ends
from repro.model.cells import Cell, Script, Setting
from repro.model.results import CellResult, Subject
from repro.planning import selection
from repro.planning import wishes as wishing
from repro.planning.grid import Grid
from repro.planning.packages import Outfitter
from repro.planning.settings import admits
from repro.planning.wishes import Wishes
from repro.running.runner import Runner
from repro.sources.checkouts import Checkout
from repro.sources.git import Repository
from repro.support.errors import HarnessError, UsageError
from repro.workflows.target import cells_on, likely_settings

HIDDEN_SHOWN = 10


@dataclass(frozen=True)
class Finding:
    exit_code: int
    lines: list[str]
    cells: list[CellResult]
    before: str | None = None
    after: str | None = None
    hidden_by: Sequence[str] = field(default_factory=list)


class Prober:
    """Runs each point once, and reads one verdict from its cells."""

    def __init__(self, runner: Runner, cells_at: Callable[[str], list[Cell]]) -> None:
        self._runner, self._cells_at = runner, cells_at
        self.telling: dict[str, CellResult] = {}
        self.cells: list[CellResult] = []

    def __call__(self, points: Sequence[str]) -> list[str]:
        new = {point: self._cells_at(point) for point in points if point not in self.telling}
        ran = iter(self._runner.run([cell for cells in new.values() for cell in cells]))
        for point, cells in new.items():
            found = [next(ran) for _ in cells]
            self.cells += found
            for result in found:
                if result.verdict == "error":
                    raise HarnessError(f"Cannot run {point}: {result.detail}")
            # One parameter that shows the bug is enough; a pass needs them all.
            order = ["bug", "flaky", "other", "blocked", "pass", "n/a"]
            own = (result for result in found if not result.control)
            self.telling[point] = min(own, key=lambda result: order.index(result.verdict))
        return [self.telling[point].verdict for point in points]

    def told(self, point: str) -> str:
        result = self.telling[point]
        return f"{result.verdict} on {result.stack}" + (f": {result.detail[:160]}" if result.detail else "")


def among_releases(runner: Runner, task: Case | Script, need: Requirement, wishes: Wishes) -> Finding:
    wishes = wishing.for_case(wishes, task) if isinstance(task, Case) else wishes
    grid = Grid(Outfitter(runner.catalogue.matrix, runner.cache, wishes), [need])

    def cells_at(version: str) -> list[Cell]:
        if isinstance(task, Case) and not admits(task.needs[0], version):
            nowhere = Setting(
                runner.catalogue.matrix.stacks_for(task.library)[0], Subject("release", need.name, version), ()
            )
            return [Cell(task, nowhere, inapplicable=f"needs {task.needs[0]}")]
        place, why = grid.setting((version,))
        return (
            selection.case_cells(task, [place])
            if isinstance(task, Case) and not why
            else [Cell(task, place, inapplicable=why)]
        )

    prober = Prober(runner, cells_at)
    line = usable_ends(grid.versions[need.name], prober)
    return _finding(prober, line, lambda: narrow(line, prober), lambda version: f"{need.name} {version}")


def among_commits(
    runner: Runner, task: Case | Script, checkout: Checkout, base: str, head: str, wishes: Wishes
) -> Finding:
    repository = checkout.repository
    path = repository.path_between(base, head)
    source = cache(checkout.source)

    def prober_in(place: Setting) -> Prober:
        return Prober(runner, lambda commit: cells_on(task, source(commit), place, fresh=False))

    # One setting for all commits, so that neighbours differ by the commit alone: the first in which both ends run.
    probers = []
    for place in likely_settings(runner.catalogue, runner.cache, task, source(base), wishes):
        probers.append(prober_in(place))
        if all(verdict in (*USABLE, "n/a") for verdict in probers[-1]([base, head])):
            break
    if not probers:
        raise UsageError(f"No stack meets the needs of {task.name}. Leave out --stack.")
    prober = max(probers, key=lambda tried: sum(verdict in USABLE for verdict in tried([base, head])))
    line = usable_ends(path, prober)
    return _finding(
        prober,
        line,
        lambda: _through_merges(repository, narrow(line, prober), prober),
        lambda commit: f"{commit} ({repository.describe(commit, '%s')[:60]})",
    )


def _through_merges(repository: Repository, boundary: Boundary, prober: Prober) -> Boundary:
    """If the change came in with a merge, follow it into the branch that has it."""
    old, new = prober([boundary.before, boundary.after])
    if boundary.hidden_by:
        return boundary
    for parent in repository.parents(boundary.after):
        fork = repository.merge_base(boundary.before, parent)
        if parent == boundary.before or fork is None or prober([parent]) == [old]:
            continue
        branch = usable_ends(repository.path_between(fork, parent), prober)
        if branch and prober([branch[0], branch[-1]]) == [old, new]:
            return _through_merges(repository, narrow(branch, prober), prober)
        if prober([parent]) != [new]:
            # The change is in the merge, or in the part of the branch that cannot be run.
            return boundary._replace(hidden_by=[parent])
    return boundary


def _finding(
    prober: Prober, line: Sequence[str], search: Callable[[], Boundary], named: Callable[[str], str]
) -> Finding:
    if len(line) < 2:
        lines = [f"{named(point)}: {prober.told(point)}" for point in [*prober.telling][:HIDDEN_SHOWN]]
        return Finding(3, ["Cannot tell: fewer than two of them are pass or bug.", *lines], prober.cells)
    first, last = prober([line[0], line[-1]])
    if first == last:
        lines = [f"Both ends are {first}: {named(line[0])} and {named(line[-1])}."]
        if unusable := [point for point in prober.telling if point not in line and prober([point]) != ["n/a"]]:
            lines.append(f"Beyond them nothing can be judged, as at {named(unusable[0])}: {prober.told(unusable[0])}")
        return Finding(1, [*lines, "Some bugs live in one release only; `repro try` runs them all."], prober.cells)
    before, after, hidden_by = search()
    event = "was fixed" if first == "bug" else "appeared"
    lines = [
        f"The bug {event} after {named(before)}, by {named(after)} at the latest; those between cannot be judged."
        if hidden_by
        else f"The bug {event} in {named(after)}.",
        f"before: {before}: {prober.told(before)}",
        *(f"between: {point}: {prober.told(point)}" for point in hidden_by[:HIDDEN_SHOWN]),
        f"after: {after}: {prober.told(after)}",
    ]
    return Finding(3 if hidden_by else 0, lines, prober.cells, before, after, hidden_by)
