"""`check`: runs a reproduction, and the library's other cases, on both sides of a change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from repro.catalogue.case import Case
from repro.judging.comparison import Decision, Pair, decide, doubt_about, gather_others, gather_own
from repro.judging.repeats import most_telling
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.results import CaseInfo, CellResult, Subject
from repro.planning import selection
from repro.planning.constraints import alternatives, both_sides, merged
from repro.running.runner import Runner
from repro.support.parallel import in_parallel
from repro.workflows.changes import Change, installed_code
from repro.workflows.rounds import Rounds
from repro.workflows.trials import Trial, cells_on, settle


@dataclass(frozen=True)
class Comparison:
    decision: Decision
    info: CaseInfo
    base: Subject | None = None
    head: Subject | None = None
    own: Sequence[Pair] = ()
    others: Sequence[Pair] = ()
    cases: Sequence[CaseInfo] = ()

    @property
    def cells(self) -> list[CellResult]:
        """Of each cell's runs, the one that tells most."""
        pairs = [*self.own, *self.others]
        sides = [*(pair.before for pair in pairs), *(pair.after for pair in pairs)]
        return list({run.id: run for run in map(most_telling, filter(None, sides))}.values())


@dataclass(frozen=True)
class _Attempt:
    before: Environment
    after: Environment
    pairs: Sequence[Pair] = ()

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
        verdicts = {run.verdict for run in self.base_runs} | {
            side.refusal.verdict for side in (self.before, self.after) if side.refusal
        }
        is_broken = any(pair.change() == "broken" for pair in self.pairs)
        return "error" in verdicts or (
            bool(self.pairs) and (verdicts == {"n/a"} or is_broken or not doubt_about(self.base_runs))
        )


def compare(
    runner: Runner, reproduction: Reproduction, change: Change, flags: Constraints, least_rounds: int = 1
) -> Comparison:
    compared = partial(Comparison, info=reproduction.info, base=change.base.subject, head=change.head.subject)
    if reproduction.info.distilled:
        return compared(
            Decision(
                "cannot-tell", "The case is distilled, so it does not run the change. Check with a script of your own."
            )
        )
    rounds = Rounds(runner)
    attempts = list(_attempts(rounds, reproduction, change, flags, least_rounds))
    attempt = min(attempts, key=lambda one: (not one.is_final, not (one.passes or one.is_sound), not one.pairs))
    for side, environment in (("base", attempt.before), ("head", attempt.after)):
        if environment.refusal:
            return compared(Decision("cannot-tell", f"The {side} was not run. {environment.refusal.detail}"))
    differ = installed_code(runner, attempt.before) != installed_code(runner, attempt.after)
    cases = [
        case for case in selection.cases_for(runner.catalogue, change.base.name) if case is not reproduction and differ
    ]
    others = _other_pairs(rounds, cases, change, flags, attempt.before)
    if not any(pair.change(least_rounds) == "broken" for pair in attempt.pairs):
        gather_others([pair for pair in others if pair.before], rounds, least_rounds)
    decision = decide(attempt.pairs, [pair for pair in others if pair.before], differ, least_rounds)
    if change.caveat and decision.outcome not in ("closes", "cannot-tell"):
        decision = Decision("cannot-tell", f"{change.caveat} Without that: {decision.reason}")
    if not attempt.is_final:
        tried = ", ".join(dict.fromkeys(one.before.stack.name for one in attempts if one.pairs))
        decision = decision._replace(reason=f"{decision.reason} Tried on {tried}; --python or --stack chooses another.")
    return compared(
        decision, own=attempt.pairs, others=others, cases=[reproduction.info, *(case.info for case in cases)]
    )


def _attempts(
    rounds: Rounds, reproduction: Reproduction, change: Change, flags: Constraints, least_rounds: int
) -> Iterator[_Attempt]:
    """Until the base shows the bug, or no environment is left in which it might."""
    runner, made = rounds.runner, list[_Attempt]()
    matrix = runner.catalogue.matrix

    def plan(constraints: Constraints) -> list[Cell]:
        before, after = both_sides(runner.planner, change.base, change.head, constraints)
        return cells_on(reproduction, change.base, before, fresh=True) + cells_on(
            reproduction, change.head, after, fresh=True
        )

    constraints = merged(matrix, reproduction, flags, [change.base.name])
    for alternative in alternatives(matrix, reproduction, change.base, constraints):
        attempt = _Attempt(*both_sides(runner.planner, change.base, change.head, alternative))
        if any(_is_covered(reproduction, attempt.before, earlier) for earlier in made):
            continue
        if not (attempt.before.refusal or attempt.after.refusal):
            trial = Trial(alternative, plan)
            settle(runner, [trial])
            before, after = trial.cells[0].environment, trial.cells[-1].environment
            pairs = rounds.paired(
                *([cell for cell in trial.cells if cell.environment is side] for side in (before, after))
            )
            gather_own(pairs, rounds, least_rounds)
            attempt = _Attempt(before, after, pairs)
        made.append(attempt)
        yield attempt
        if attempt.is_final:
            return


def _is_covered(reproduction: Reproduction, environment: Environment, earlier: _Attempt) -> bool:
    """Whether the earlier attempt has told all that this environment could."""
    before = earlier.before
    same_stack = (environment.stack.name, environment.axes) == (before.stack.name, before.axes)
    if same_stack and (earlier.is_sound or earlier.passes or environment.companions == before.companions):
        return True
    axes = [axis for axis in reproduction.info.varies if axis == "python" or axis in before.axes]
    return earlier.passes and reproduction.knows_its_axes and environment.is_level_with(before, axes)


def _other_pairs(
    rounds: Rounds, cases: Sequence[Case], change: Change, flags: Constraints, model: Environment
) -> list[Pair]:
    """Each runs on the head; and on the base, where it does not pass there."""
    runner = rounds.runner
    sides = in_parallel(partial(_sides_near, runner, change, flags, model), cases, width=4)
    usable = [
        (case, before, after)
        for case, (before, after) in zip(cases, sides, strict=True)
        if not before.refusal or before.refusal.verdict == "error"
    ]
    head = [cell for case, _, after in usable for cell in cells_on(case, change.head, _as_error(after))]
    results = dict(zip(head, runner.run(head), strict=True))
    passed = {cell.name: result for cell, result in results.items() if result.verdict == "pass"}
    base = [
        cell for case, before, _ in usable for cell in cells_on(case, change.base, before) if cell.name not in passed
    ]
    runner.run(base)
    return [*rounds.paired(base, head), *(Pair(name, after=[result]) for name, result in passed.items())]


def _sides_near(
    runner: Runner, change: Change, flags: Constraints, model: Environment, case: Case
) -> tuple[Environment, Environment]:
    """In the environment that showed the bug, or as near to it as the case's needs allow."""
    matrix = runner.catalogue.matrix
    constraints = case.constrain(flags)
    if case.inapplicable(change.base):
        return runner.planner.placeholder(change.base, constraints), runner.planner.placeholder(
            change.head, constraints
        )
    companions = {
        file.name: file.version
        for file in model.companions
        if matrix.is_layered(file.name)
        and file.version in matrix.subjects[file.name].releases
        and file.name not in model.axes
    }
    likely = {
        name: version for name, version in model.stack.versions.items() if name == "python" or name in matrix.subjects
    }
    points = selection.axis_points(matrix, case, constraints.changed(likely=likely, companions=companions or None))
    found = None
    for point in sorted(
        points, key=lambda point: sum(model.versions.get(name) != pin for name, pin in point.axes.items())
    ):
        found = both_sides(runner.planner, change.base, change.head, point)
        if not found[0].refusal:
            break
    assert found is not None
    return found


def _as_error(environment: Environment) -> Environment:
    """A head that cannot be installed has not been seen to break anything."""
    refusal = environment.refusal
    return replace(environment, refusal=refusal._replace(verdict="error", signature="")) if refusal else environment
