"""`bisect`: the release or commit at which a verdict changes."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from typing import Self

from packaging.requirements import Requirement

from repro.judging.bisection import Bisection, bisect
from repro.judging.search import USABLE, Boundary, Probe, first_probes, narrow, usable_ends
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.results import CaseInfo, CellResult, Culprit
from repro.model.revision import Revision
from repro.planning import releases
from repro.planning.constraints import alike, alternatives, merged
from repro.running.runner import Runner
from repro.sources.checkouts import Checkout
from repro.sources.git import Repository
from repro.support import progress
from repro.support.parallel import in_parallel
from repro.support.single_flight import SingleFlight
from repro.workflows.blame import Blamer
from repro.workflows.changes import installed_code
from repro.workflows.reproductions import Named, chosen
from repro.workflows.sampling import Sampler
from repro.workflows.trials import cells_on
from repro.workflows.try_ import cells_at, with_extras


@dataclass(frozen=True)
class Finding:
    bisection: Bisection
    info: CaseInfo
    runs: dict[str, list[CellResult]]
    """For each point that was run, the most telling cell of each run."""
    cells: list[CellResult]
    name_of: Callable[[str], str]
    point_count: int
    culprits: Sequence[Culprit] = ()
    """The one or two packages that were confirmed to make the change."""
    is_over_time: bool = False

    @classmethod
    def of(cls, found: Bisection, sampler: Sampler, info: CaseInfo, name_of: Callable[[str], str], count: int) -> Self:
        cells = [result for trial in sampler.trials.values() for result in trial.results]
        return cls(found, info, sampler.runs, cells, name_of, count)


def among_releases(
    runner: Runner, named: Named, need: Requirement, flags: Constraints, least_rounds: int = 1
) -> Finding:
    matrix, reproduction = runner.catalogue.matrix, chosen(named, need.name, flags)
    constraints = with_extras(merged(matrix, reproduction, flags, [need.name]), [need])
    revisions = {one.subject.id: one for one in releases.revisions_of(matrix, runner.cache, need, constraints)}
    sampler = Sampler(
        runner, constraints, lambda point, wanted: cells_at(runner, reproduction, [(revisions[point],)], wanted)
    )
    blamer = Blamer(sampler, reproduction, revisions.__getitem__, runner.slots)
    found = bisect(list(revisions), sampler, locate=blamer.locate, least_rounds=least_rounds)
    finding = Finding.of(found, sampler, reproduction.info, lambda version: f"{need.name} {version}", len(revisions))
    return replace(finding, culprits=blamer.culprits(found))


def among_commits(
    runner: Runner, named: Named, checkout: Checkout, base: str, head: str, flags: Constraints, least_rounds: int = 1
) -> Finding:
    repository = checkout.repository
    base, head = repository.commit(base), repository.commit(head)
    # A release's tag often lies on a branch of its own.
    if (fork := repository.merge_base(base, head)) not in (None, base, head):
        progress.say(f"{base[:12]} is not an ancestor of {head[:12]}, so the search starts from their merge base")
        base = fork or base
    path = repository.path_between(base, head)
    ends = checkout.revisions(head, base)[::-1]
    reproduction = chosen(named, ends[1].name, flags, ends)
    sampler = _sampler_for(runner, reproduction, checkout, path, ends, flags)

    @cache
    def identity(commit: str) -> object:
        environment = sampler.plan(commit, sampler.constraints)[0].environment
        return commit if environment.refusal else installed_code(runner, environment)

    def locate(line: Sequence[str], probe: Probe) -> Boundary:
        def read_together(commits: Sequence[str]) -> Sequence[str]:
            in_parallel(identity, commits)
            return probe(commits)

        return _through_merges(repository, runner.slots, line, read_together)

    found = bisect(path, sampler, identity, locate, least_rounds)
    return Finding.of(
        found,
        sampler,
        reproduction.info,
        lambda commit: f"{commit} ({repository.describe(commit, '%s')[:60]})",
        len(path),
    )


def _sampler_for(
    runner: Runner,
    reproduction: Reproduction,
    checkout: Checkout,
    path: Sequence[str],
    ends: Sequence[Revision],
    flags: Constraints,
) -> Sampler:
    """Every commit gets the base's packages as far as it admits them, so that neighbours differ by the commit alone.

    Of the base's environments, it is the first in which both ends run."""
    matrix, planner, base, head = runner.catalogue.matrix, runner.planner, path[0], path[-1]
    revisions: SingleFlight[str, Revision] = SingleFlight()

    def revision(commit: str) -> Revision:
        return (
            ends[commit == head]
            if commit in (base, head)
            else revisions.get(commit, lambda: checkout.revisions(commit)[0])
        )

    def plan(commit: str, constraints: Constraints) -> list[Cell]:
        model = planner.environment(revision(base), constraints)
        environment = (
            planner.environment(revision(commit), constraints)
            if model.refusal
            else alike(planner, revision(commit), constraints, model)
        )
        return cells_on(reproduction, revision(commit), environment)

    tried = []
    constraints = merged(matrix, reproduction, flags, [revision(head).name])
    for alternative in alternatives(matrix, reproduction, revision(base), constraints):
        sampler = Sampler(runner, alternative, plan)
        with _installing(sampler, [base, head, *first_probes(path, runner.slots)]):
            verdicts = sampler.prepare([base, head])
        sampler.constraints = sampler.trials[base].constraints
        tried.append((sum(verdict in USABLE for verdict in verdicts), sampler))
        if all(verdict in (*USABLE, "n/a") for verdict in verdicts):
            break
    return max(tried, key=lambda pair: pair[0])[1]


@contextmanager
def _installing(sampler: Sampler, commits: Sequence[str]) -> Iterator[None]:
    """The first runs mostly wait for one import, so another core gets as many of these ready as it can meanwhile."""
    runner, is_over = sampler.runner, threading.Event()

    def install() -> None:
        # A run of that commit tells of a failure.
        with suppress(Exception):
            for commit in takewhile(lambda _: not is_over.is_set(), commits):
                environment = sampler.plan(commit, sampler.constraints)[0].environment
                if environment.refusal or not environment.stack.preload:
                    return
                runner.install_ahead(environment)
                installed_code(runner, environment)

    if runner.slots > 1:
        threading.Thread(target=install, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def _through_merges(repository: Repository, width: int, line: Sequence[str], probe: Probe) -> Boundary:
    """If the change came in with a merge, follow it into the branch that has it."""
    boundary = narrow(line, probe, width)
    old, new = probe([boundary.before, boundary.after])
    if boundary.hidden_by:
        return boundary
    for parent in repository.parents(boundary.after):
        fork = repository.merge_base(boundary.before, parent)
        if parent == boundary.before or fork is None or probe([parent]) == [old]:
            continue
        branch = usable_ends(repository.path_between(fork, parent), probe)
        if branch and probe([branch[0], branch[-1]]) == [old, new]:
            return _through_merges(repository, width, branch, probe)
        if probe([parent]) != [new]:
            # The change is in the merge, or in the part of the branch that cannot be run.
            return boundary._replace(hidden_by=[parent])
    return boundary
