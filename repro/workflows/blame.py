"""Which package made a verdict change between two environments: the library, or a dependency."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from repro.judging.bisection import Bisection
from repro.judging.culprits import Mix, culprits
from repro.judging.repeats import STRAIGHT_ROUNDS
from repro.judging.search import Boundary, Probe, narrow
from repro.model.cells import Cell
from repro.model.constraints import Constraints, parsed
from repro.model.environment import Environment
from repro.model.judgement import Judgement
from repro.model.reproduction import Reproduction
from repro.model.results import Culprit
from repro.model.revision import Revision
from repro.packages.declarations import without_marker
from repro.planning.constraints import resolved_versions
from repro.running.runner import Runner
from repro.workflows.sampling import Sampler, Watch
from repro.workflows.trials import cells_on


class Side(NamedTuple):
    revision: Revision
    environment: Environment
    constraints: Constraints


@dataclass(frozen=True)
class Mixer:
    """Makes the environments that lie between two."""

    runner: Runner
    reproduction: Reproduction
    before: Side
    after: Side
    watch: Watch | None = None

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
        pins = {name: pin for name, pin in pins.items() if name not in (library, "python")}
        flags = {text: parsed(text) for text in constraints.flags}
        wanted = constraints.changed(
            pythons=f"=={stack.python}.*",
            flags=tuple(
                without_marker(need, f"=={pins[need.name]}") if need.name in pins else text
                for text, need in flags.items()
            ),
            frozen=tuple(f"{name}=={pin}" for name, pin in pins.items()),
            stated=(),
        )
        environment = self.runner.planner.environment(revision, wanted)
        # If another package had to move too, a changed verdict could be that one's doing.
        if not environment.refusal and not pins.items() <= environment.versions.items():
            environment = replace(environment, refusal=Judgement("blocked", "these versions do not go together"))
        return cells_on(self.reproduction, revision, environment)

    def _versions(self, side: Side) -> dict[str, str]:
        own = {side.revision.name: side.revision.subject.id, "python": side.environment.stack.python}
        return own | resolved_versions(self.runner.catalogue.matrix, side.environment)


def blamed(mixer: Mixer, old: str, least_rounds: int = 1) -> list[Culprit]:
    """`old` is the verdict before. Empty if no one or two packages were confirmed to change it."""
    changes, sample = mixer.changes, _sampler(mixer)
    # Every mix has what the later side was given for a missing module, and that may be all that it takes.
    added = [name for name in mixer.after.constraints.supplied if name not in mixer.before.constraints.supplied]
    if added and old == "bug" and all(sample([Mix()]) == ["pass"] for _ in range(STRAIGHT_ROUNDS)):
        return [Culprit(added[0], "missing", "installed")]
    if len(changes) < 2:
        return list(changes.values())
    names = culprits(list(changes), sample, old, least_rounds)
    if names == [mixer.before.revision.name]:
        mixer.runner.explain(mixer.before.environment, mixer.after.environment)
    return [changes[name] for name in names]


class Blamer:
    """For a search among releases. It blames each boundary before that is confirmed, which makes confirming quick."""

    def __init__(
        self, sampler: Sampler, reproduction: Reproduction, revisions: Callable[[str], Revision], width: int = 1
    ) -> None:
        self._mixer, self._width = partial(between, sampler, reproduction, revisions), width
        self._culprits: dict[tuple[str, str], list[Culprit]] = {}

    def locate(self, line: Sequence[str], probe: Probe) -> Boundary:
        boundary = narrow(line, probe, width=self._width)
        if (ends := boundary[:2]) not in self._culprits:
            mixer = self._mixer(ends)
            self._culprits[ends] = blamed(mixer, probe([boundary.before])[0]) if mixer.can_mix else []
        return boundary

    def culprits(self, found: Bisection) -> list[Culprit]:
        return self._culprits[found.boundary[:2]] if found.status == "confirmed" and found.boundary else []


def between(
    sampler: Sampler, reproduction: Reproduction, revisions: Callable[[str], Revision], points: Sequence[str]
) -> Mixer:
    """Of two points that the sampler has run."""
    trials = {point: sampler.trials[point] for point in points}
    before, after = (
        Side(revisions(point), trial.cells[0].environment, trial.constraints) for point, trial in trials.items()
    )
    return Mixer(sampler.runner, reproduction, before, after, sampler.watch)


def _sampler(mixer: Mixer) -> Callable[[Sequence[Mix]], list[str]]:
    def plan(point: str, _: Constraints) -> list[Cell]:
        return mixer.cells(Mix(filter(None, point.split("+")[1:])))

    sampler = Sampler(mixer.runner, Constraints(), plan, mixer.watch)
    return lambda mixes: sampler(["+".join(["before", *sorted(mix)]) for mix in mixes])
