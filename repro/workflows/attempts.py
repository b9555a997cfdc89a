"""Runs a reproduction on both sides of a change, in one environment after another until the base shows the bug."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from repro.judging.comparison import Pair, doubt_about
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.results import CellResult
from repro.planning.constraints import alternatives, both_sides, merged
from repro.sources.tests import Tests
from repro.workflows.changes import Change
from repro.workflows.rounds import Rounds
from repro.workflows.trials import Trial, cells_on, settle

Gather = Callable[[Sequence[Pair]], None]
"""Repeats the pairs that have had their first round."""


@dataclass(frozen=True)
class Attempt:
    before: Environment
    after: Environment
    constraints: Constraints
    pairs: Sequence[Pair] = ()
    remark: str = ""
    """What to add to the reason, if it shows no bug."""

    @property
    def base_runs(self) -> list[CellResult]:
        return [run for pair in self.pairs for run in pair.before]

    @property
    def passes(self) -> bool:
        return bool(self.pairs) and all(run.verdict in ("pass", "n/a") for run in self.base_runs)

    @property
    def is_sound(self) -> bool:
        return {run.verdict for run in self.base_runs if run.control} == {"pass"}

    @property
    def is_final(self) -> bool:
        refusals = {side.refusal.verdict for side in (self.before, self.after) if side.refusal}
        verdicts = {run.verdict for run in self.base_runs}
        if "error" in refusals | verdicts or verdicts == {"n/a"}:
            return True
        return any(pair.change() == "broken" for pair in self.pairs) or (
            bool(self.pairs) and not doubt_about(self.base_runs)
        )


def best_attempt(
    rounds: Rounds,
    reproduction: Reproduction,
    change: Change,
    flags: Constraints,
    gather: Gather,
    starting: Callable[[Environment], None],
) -> Attempt:
    """`starting` is told the base's environment before anything runs in it."""
    planner, made = rounds.runner.planner, list[Attempt]()
    constraints = merged(planner.matrix, reproduction, flags, [change.base.name])
    for alternative in alternatives(planner.matrix, reproduction, change.base, constraints):
        attempt = Attempt(*both_sides(planner, change.base, change.head, alternative), alternative)
        if any(_is_covered(reproduction, attempt.before, earlier) for earlier in made):
            continue
        if not (attempt.before.refusal or attempt.after.refusal):
            starting(attempt.before)
            attempt = _run(rounds, reproduction, change, alternative, gather)
        if attempt.is_final:
            return attempt
        made.append(attempt)
    best = min(made, key=lambda one: (not (one.passes or one.is_sound), not one.pairs))
    tried = ", ".join(dict.fromkeys(one.before.stack.name for one in made if one.pairs))
    if not tried or isinstance(reproduction, Tests):
        return best
    return replace(best, remark=f"Tried on {tried}; --python or --stack chooses another.")


def _run(
    rounds: Rounds, reproduction: Reproduction, change: Change, constraints: Constraints, gather: Gather
) -> Attempt:
    def plan(wanted: Constraints) -> list[Cell]:
        sides = zip(
            (change.base, change.head), both_sides(rounds.runner.planner, change.base, change.head, wanted), strict=True
        )
        return [cell for revision, side in sides for cell in cells_on(reproduction, revision, side, fresh=True)]

    trial = Trial(constraints, plan)
    settle(rounds.runner, [trial])
    before, after = trial.cells[0].environment, trial.cells[-1].environment
    base, head = ([cell for cell in trial.cells if cell.environment is side] for side in (before, after))
    pairs = rounds.paired(base, head)
    # A test that the head skips, or that has another name there, is evidence of nothing.
    skipped = [pair for pair in pairs if base[0].test and pair.after[0].verdict == "n/a"]
    pairs = [pair for pair in pairs if pair not in skipped]
    gather(pairs)
    remark = f"On the head {skipped[0].name} did not run: {skipped[0].after[0].detail}" if skipped and not pairs else ""
    return Attempt(before, after, trial.constraints, pairs, remark)


def _is_covered(reproduction: Reproduction, environment: Environment, earlier: Attempt) -> bool:
    """Whether the earlier attempt has told all that this environment could."""
    before = earlier.before
    same_stack = (environment.stack.name, environment.axes) == (before.stack.name, before.axes)
    if same_stack and (earlier.is_sound or earlier.passes or environment.companions == before.companions):
        return True
    axes = [axis for axis in reproduction.info.varies if axis == "python" or axis in before.axes]
    return earlier.passes and reproduction.knows_its_axes and environment.is_level_with(before, axes)
