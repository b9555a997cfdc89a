"""Which package made a verdict change between two environments: the library, or a dependency."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from repro.judging.bisection import Bisection
from repro.judging.culprits import Mix, culprits
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.planning.constraints import resolved_versions
from repro.running.runner import Runner
from repro.workflows.sampling import Sampler
from repro.workflows.trials import cells_on


class Side(NamedTuple):
    revision: Revision
    environment: Environment
    constraints: Constraints


class Culprit(NamedTuple):
    package: str
    before: str
    after: str


@dataclass(frozen=True)
class Mixer:
    """Makes the environments that lie between two."""

    runner: Runner
    reproduction: Reproduction
    before: Side
    after: Side

    @property
    def changes(self) -> dict[str, Culprit]:
        """The library first. A package that only one side has comes or goes with what needs it."""
        old, new = (self._versions(side) for side in (self.before, self.after))
        return {name: Culprit(name, pin, new[name]) for name, pin in old.items() if new.get(name, pin) != pin}

    @property
    def can_mix(self) -> bool:
        """Not where a locked stack brings what differs."""
        sides = [self.before.environment, self.after.environment]
        is_bare = all(not side.stack.pypi and not side.companions for side in sides)
        return all(side.library for side in sides) and is_bare

    def cells(self, changed: Mix, **others: str) -> list[Cell]:
        """`others` are versions that neither side has."""
        library, constraints = self.before.revision.name, self.after.constraints
        pins = self._versions(self.before) | {name: self.changes[name].after for name in changed} | others
        revision = (self.after if library in changed else self.before).revision
        stack = (self.after if "python" in changed else self.before).environment.stack
        wanted = constraints.changed(
            pythons=f"=={stack.python}.*",
            frozen=tuple(f"{name}=={pin}" for name, pin in pins.items() if name not in (library, "python")),
            stated=(),
        )
        return cells_on(self.reproduction, revision, self.runner.planner.environment(revision, wanted))

    def _versions(self, side: Side) -> dict[str, str]:
        own = {side.revision.name: side.revision.subject.id, "python": side.environment.stack.python}
        return own | resolved_versions(self.runner.catalogue.matrix, side.environment)


def blamed(mixer: Mixer, old: str, least_rounds: int = 1) -> list[Culprit]:
    """`old` is the verdict before. Empty if no one or two packages were confirmed to change it."""
    changes = mixer.changes
    if len(changes) < 2:
        return list(changes.values())
    return [changes[name] for name in culprits(list(changes), _sampler(mixer), old, least_rounds)]


def blamed_for(
    found: Bisection, sampler: Sampler, reproduction: Reproduction, revisions: Callable[[str], Revision]
) -> list[Culprit]:
    """For a search among releases."""
    if found.status != "confirmed" or found.boundary is None:
        return []
    mixer = between(sampler, reproduction, revisions, found.boundary[:2])
    return blamed(mixer, "bug" if found.was_fixed else "pass") if mixer.can_mix else []


def between(
    sampler: Sampler, reproduction: Reproduction, revisions: Callable[[str], Revision], points: Sequence[str]
) -> Mixer:
    """Of two points that the sampler has run."""
    trials = {point: sampler.trials[point] for point in points}
    sides = (Side(revisions(point), trial.cells[0].environment, trial.constraints) for point, trial in trials.items())
    return Mixer(sampler.runner, reproduction, *sides)


def _sampler(mixer: Mixer) -> Callable[[Sequence[Mix]], list[str]]:
    def plan(point: str, _: Constraints) -> list[Cell]:
        return mixer.cells(Mix(filter(None, point.split("+")[1:])))

    sampler = Sampler(mixer.runner, Constraints(), plan)
    return lambda mixes: sampler(["+".join(["before", *sorted(mix)]) for mix in mixes])
