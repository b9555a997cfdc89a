"""`bisect --since`: it worked then and fails now, or the other way round. Which package's release did it?"""

import datetime
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from packaging.requirements import Requirement
from packaging.version import Version

from repro.judging.bisection import bisect
from repro.judging.culprits import Mix
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.packages import index
from repro.planning import releases
from repro.planning.constraints import merged
from repro.planning.stacks import newest_first
from repro.running.runner import Runner
from repro.support.errors import UsageError
from repro.workflows.bisect import Finding
from repro.workflows.blame import Culprit, Mixer, between, blamed
from repro.workflows.changes import installed_code
from repro.workflows.sampling import Sampler
from repro.workflows.trials import cells_on

RevisionOn = Callable[[str], Revision]
"""The library as it was on a day."""


def release_on(runner: Runner, need: Requirement) -> RevisionOn:
    """What pip would have taken: the newest that was out, or else the first."""
    admitted = releases.admitted_releases(runner.catalogue.matrix, runner.cache, need)
    revisions = [Revision.of_release(need.name, one) for one in admitted if not one.yanked or len(admitted) == 1]
    if not revisions or not all(one.date for one in revisions):
        raise UsageError(f"The index gives no upload times for {need}. Use an index that does.")
    return lambda day: next((one for one in reversed(revisions) if one.date <= day), revisions[0])


def among_days(
    runner: Runner,
    reproduction: Reproduction,
    revision_on: RevisionOn,
    days: tuple[datetime.date, datetime.date],
    flags: Constraints,
    least_rounds: int = 1,
) -> Finding:
    points = [str(days[0] + datetime.timedelta(offset)) for offset in range((days[1] - days[0]).days + 1)]
    constraints = merged(runner.catalogue.matrix, reproduction, flags, [revision_on(points[0]).name])

    def plan(day: str, wanted: Constraints) -> list[Cell]:
        revision = revision_on(day)
        return cells_on(reproduction, revision, runner.planner.environment(revision, wanted.changed(day=day)))

    sampler = Sampler(runner, _on_one_python(runner, constraints, plan, points[0], points[-1]), plan)
    sampler.prepare([points[0], points[-1]])
    supplied = [module for trial in sampler.trials.values() for module in trial.constraints.supplied]
    sampler.constraints = sampler.constraints.changed(supplied=tuple(dict.fromkeys(supplied)))

    @cache
    def identity(day: str) -> object:
        environment = (sampler.trials[day].cells if day in sampler.trials else plan(day, sampler.constraints))[
            0
        ].environment
        return day if environment.refusal else installed_code(runner, environment)

    found = bisect(points, sampler, identity, least_rounds=least_rounds)
    finding = Finding.of(found, sampler, reproduction.info, lambda day: f"the releases of {day}", len(points))
    if found.status != "confirmed" or found.boundary is None:
        return finding
    mixer = between(sampler, reproduction, revision_on, found.boundary[:2])
    mixer = replace(
        mixer, after=mixer.after._replace(constraints=mixer.after.constraints.changed(day=found.boundary.after))
    )
    named = blamed(mixer, "bug" if found.was_fixed else "pass", least_rounds)
    if len(named) == 1 and named[0].package != mixer.before.revision.name:
        named = [_to_the_release(mixer, named[0], found.boundary.after, least_rounds)]
    return replace(finding, culprits=named, is_over_time=True)


def _on_one_python(
    runner: Runner, constraints: Constraints, plan: Callable[[str, Constraints], list[Cell]], first: str, last: str
) -> Constraints:
    """The newest of the first day, since an older one may never get the release that matters."""
    for python in () if constraints.stack else newest_first(runner.catalogue.matrix, first):
        wanted = constraints.with_pythons(f"=={python}.*")
        refusals = (plan(day, wanted)[0].environment.refusal for day in (first, last))
        if not any(why and why.verdict != "error" for why in refusals):
            return wanted
    return constraints


def _to_the_release(mixer: Mixer, culprit: Culprit, day: str, least_rounds: int) -> Culprit:
    """A day may bring several releases of the package."""
    name, before, after = culprit
    out = [one for one in index.recent_releases(mixer.runner.cache, name) if one.date <= day and not one.yanked]
    inner = [one.version for one in out if Version(before) < Version(one.version) < Version(after)]
    if not (inner := [version for version in inner if not Version(version).is_prerelease]):
        return culprit
    sampler = Sampler(mixer.runner, Constraints(), lambda version, _: mixer.cells(Mix(), **{name: version}))
    found = bisect([before, *inner, after], sampler, least_rounds=least_rounds)
    return Culprit(name, *found.boundary[:2]) if found.status == "confirmed" and found.boundary else culprit
