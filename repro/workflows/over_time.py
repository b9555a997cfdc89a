"""It worked then and fails now, or the other way round. Which package's release did it?"""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from repro.judging.bisection import bisect
from repro.judging.culprits import Mix
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.results import Culprit
from repro.model.revision import Revision
from repro.packages import index
from repro.planning import releases
from repro.planning.constraints import merged
from repro.planning.stacks import has_wheels_by, newest_first
from repro.running.runner import Runner
from repro.sources.scripts import Script
from repro.support.errors import UsageError
from repro.workflows.bisect import Finding
from repro.workflows.blame import Mixer, between, blamed
from repro.workflows.changes import installed_code
from repro.workflows.sampling import Sampler, Watch
from repro.workflows.trials import cells_on

RevisionOn = Callable[[str], Revision]
"""The library as it was on a day."""


class Moment(NamedTuple):
    """A revision with the newest dependencies of a day."""

    revision: Revision
    day: str
    python: str = ""

    def applied_to(self, constraints: Constraints) -> Constraints:
        return constraints.changed(day=self.day).with_pythons(self.python and f"=={self.python}.*")


def release_on(runner: Runner, need: Requirement) -> RevisionOn:
    """What pip would have taken: the newest that was out, or else the first."""
    admitted = releases.admitted_releases(runner.catalogue.matrix, runner.cache, need)
    revisions = [Revision.of_release(need.name, one) for one in admitted if not one.yanked or len(admitted) == 1]
    if not revisions or not all(one.date for one in revisions):
        raise UsageError(f"The index gives no upload times for {need}. Use an index that does.")
    return lambda day: next((one for one in reversed(revisions) if one.date <= day), revisions[0])


def days_between(first: str, last: str) -> list[str]:
    start, end = map(datetime.date.fromisoformat, (first, last))
    return [str(start + datetime.timedelta(offset)) for offset in range((end - start).days + 1)]


def among_days(
    runner: Runner,
    reproduction: Reproduction,
    revision_on: RevisionOn,
    days: tuple[str, str],
    flags: Constraints,
    least_rounds: int = 1,
) -> Finding:
    matrix = runner.catalogue.matrix
    moments = {day: Moment(revision_on(day), day) for day in days_between(*days)}
    constraints = merged(matrix, reproduction, flags, [revision_on(days[0]).name])
    if constraints.home and not matrix.uses_declared(constraints.home):
        raise UsageError(
            f"What {constraints.home} declares is unusable, so it has no dependencies of a day. "
            "Search one package at a time, with --across."
        )
    constraints = _on_one_python(runner, constraints, moments[days[0]], moments[days[1]])
    # The days show that the script was sound, so an import that stops working counts as well.
    names_no_symptom = isinstance(reproduction, Script) and not (
        reproduction.rules.match or reproduction.rules.reported
    )
    watch = Watch(reproduction.name, ("pass", ""), None) if names_no_symptom else None
    return among_moments(runner, reproduction, moments, constraints, least_rounds, watch)


def among_moments(
    runner: Runner,
    reproduction: Reproduction,
    moments: Mapping[str, Moment],
    constraints: Constraints,
    least_rounds: int = 1,
    watch: Watch | None = None,
) -> Finding:
    def plan(point: str, wanted: Constraints) -> list[Cell]:
        revision = moments[point].revision
        return cells_on(reproduction, revision, runner.planner.environment(revision, moments[point].applied_to(wanted)))

    points, sampler = list(moments), Sampler(runner, constraints, plan, watch)
    sampler.prepare([points[0], points[-1]])
    supplied = [module for trial in sampler.trials.values() for module in trial.constraints.supplied]
    sampler.constraints = constraints.changed(supplied=tuple(dict.fromkeys(supplied)))

    @cache
    def identity(point: str) -> object:
        cells = sampler.trials[point].cells if point in sampler.trials else plan(point, sampler.constraints)
        return point if cells[0].environment.refusal else installed_code(runner, cells[0].environment)

    found = bisect(points, sampler, identity, least_rounds=least_rounds)
    finding = Finding.of(found, sampler, reproduction.info, lambda day: f"the releases of {day}", len(points))
    if found.status != "confirmed" or found.boundary is None:
        return finding
    day = moments[found.boundary.after].day
    mixer = between(sampler, reproduction, lambda point: moments[point].revision, found.boundary[:2])
    mixer = replace(mixer, after=mixer.after._replace(constraints=mixer.after.constraints.changed(day=day)))
    named = blamed(mixer, "bug" if found.was_fixed else "pass", least_rounds)
    if len(named) == 1 and named[0].package in mixer.changes.keys() - {mixer.before.revision.name, "python"}:
        named = [_to_the_release(mixer, named[0], day, least_rounds)]
    return replace(finding, culprits=named, is_over_time=True)


def _on_one_python(runner: Runner, constraints: Constraints, first: Moment, last: Moment) -> Constraints:
    """The newest that was common on the first day, since an older one may never get the release that matters."""
    for python in newest_first(runner.catalogue.matrix, first.day, has_wheels_by):
        wanted = constraints.with_pythons(f"=={python}.*")
        refusals = (runner.planner.environment(end.revision, end.applied_to(wanted)).refusal for end in (first, last))
        if not any(why and why.verdict != "error" for why in refusals):
            return wanted
    return constraints


def _to_the_release(mixer: Mixer, culprit: Culprit, day: str, least_rounds: int) -> Culprit:
    """A day may bring several releases of the package."""
    name, before, after = culprit.package, culprit.before, culprit.after
    out = [Version(one.version) for one in index.releases(name) if one.date <= day and not one.yanked]
    inner = [str(one) for one in out if Version(before) < one < Version(after) and not one.is_prerelease]
    if not inner:
        return culprit
    sampler = Sampler(
        mixer.runner, Constraints(), lambda version, _: mixer.cells(Mix(), **{name: version}), mixer.watch
    )
    found = bisect([before, *inner, after], sampler, least_rounds=least_rounds)
    return Culprit(name, *found.boundary[:2]) if found.status == "confirmed" and found.boundary else culprit
