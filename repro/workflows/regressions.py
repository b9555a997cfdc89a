"""What must not get worse. It runs on the head, and on the base only where it does not pass there."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from repro.catalogue.case import Case
from repro.judging.comparison import Pair
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.planning import selection
from repro.planning.constraints import both_sides
from repro.running.runner import Runner
from repro.sources.tests import Tests
from repro.support.parallel import in_parallel
from repro.workflows.attempts import Attempt
from repro.workflows.change_tests import ChangeTests
from repro.workflows.changes import Change
from repro.workflows.reach import out_of_reach
from repro.workflows.rounds import Rounds
from repro.workflows.trials import Trial, cells_on, settle


def of_cases(
    rounds: Rounds, cases: Sequence[Case], change: Change, flags: Constraints, model: Environment
) -> tuple[list[Pair], list[Case]]:
    """And the cases that are left out, since the change cannot reach them."""
    runner = rounds.runner
    found = in_parallel(partial(sides_near, runner, change, flags, model), cases, width=4)
    sides = dict(zip(cases, found, strict=True))
    left_out = [] if runner.options.fresh else out_of_reach(runner, sides)
    usable = [
        (case, before, after)
        for case, (before, after) in sides.items()
        if case not in left_out and (not before.refusal or before.refusal.verdict == "error")
    ]
    head = [cell for case, _, after in usable for cell in cells_on(case, change.head, _as_error(after))]
    passed = {
        cell.name: result for cell, result in zip(head, runner.run(head), strict=True) if result.verdict == "pass"
    }
    base = [
        cell for case, before, _ in usable for cell in cells_on(case, change.base, before) if cell.name not in passed
    ]
    runner.run(base)
    return [*rounds.paired(base, head), *(Pair(name, after=[result]) for name, result in passed.items())], left_out


def load_ahead(runner: Runner, cases: Sequence[Case], change: Change, flags: Constraints, model: Environment) -> None:
    """While the evidence waits for its own imports, another core does those of the cases."""

    def load() -> None:
        # `of_cases` tells of a failure.
        with suppress(Exception):
            runner.load_ahead(sides_near(runner, change, flags, model, min(cases, key=_special_needs))[1].stack)

    if cases and model.stack.preload and not runner.options.fresh:
        threading.Thread(target=load, daemon=True).start()


def _special_needs(case: Case) -> int:
    return len(case.needs) + len(case.info.varies) + case.declared.fresh


def of_unedited_tests(rounds: Rounds, tests: ChangeTests, change: Change, attempt: Attempt) -> list[Pair]:
    """Both sides run the same files: the head's, or the base's for tests that the base cannot run from those."""
    pairs = of_tests(rounds, tests.unedited, change, attempt)
    unlike = [
        pair
        for pair in pairs
        if pair.before
        and pair.before[0].verdict in ("other", "blocked")
        and pair.before[0].detail != pair.after[0].detail
    ]
    edited = [test for one in tests.edited.selections for test in one.wanted]
    former = of_tests(rounds, tests.former.only([pair.name for pair in unlike]).without(edited), change, attempt)
    replaced = {name for pair in former for name in (pair.name, pair.name.partition("::")[0])}
    return [*(pair for pair in pairs if pair not in unlike or pair.name not in replaced), *former]


def failing_already(runner: Runner, tests: ChangeTests, attempt: Attempt) -> list[Pair]:
    """The edited tests that fail on both sides, and that the base's own form of does too. The machine may be why."""
    unfixed = [pair for pair in attempt.pairs if pair.change() == "unfixed"]
    suites = tests.former.only([pair.name for pair in unfixed]).cells([attempt.before])
    runner.run(suites)
    failing = {cell.test for cell in runner.parts(suites) if runner.judgement(cell).verdict == "bug"}
    return [pair for pair in unfixed if pair.name in failing]


def of_tests(rounds: Rounds, tests: Tests, change: Change, attempt: Attempt) -> list[Pair]:
    runner, bases = rounds.runner, {attempt.after: attempt.before}
    suites = tests.cells([attempt.after])
    runner.run(suites)
    cells = runner.parts(suites)
    lacking = [cell for cell in cells if runner.judgement(cell).missing_module]

    def plan(constraints: Constraints) -> list[Cell]:
        before, after = both_sides(runner.planner, change.base, change.head, constraints)
        bases[after] = before
        return tests.only([cell.test for cell in lacking]).cells([after])

    if lacking:
        trial = Trial(attempt.constraints, plan, lacking)
        settle(runner, [trial])
        cells = [*(cell for cell in cells if cell not in lacking), *trial.cells]
    results = {cell: runner.result(cell) for cell in cells}
    pairs = []
    for after, before in bases.items():
        failing = [cell for cell in cells if cell.environment is after and results[cell].verdict not in ("pass", "n/a")]
        suites = tests.only([cell.test for cell in failing]).cells([before])
        runner.run(suites)
        pairs += rounds.paired(runner.parts(suites), failing)
    return [*pairs, *(Pair(cell.name, after=[result]) for cell, result in results.items() if result.verdict == "pass")]


def sides_near(
    runner: Runner, change: Change, flags: Constraints, model: Environment, case: Case
) -> tuple[Environment, Environment]:
    """In the environment that showed the bug, or as near to it as the case's needs allow."""
    matrix, planner, constraints = runner.catalogue.matrix, runner.planner, case.constrain(flags)
    if case.inapplicable(change.base):
        return planner.placeholder(change.base, constraints), planner.placeholder(change.head, constraints)
    laid = [file for file in model.companions if matrix.is_layered(file.name) and file.name not in model.axes]
    companions = {file.name: file.version for file in laid if file.version in matrix.subjects[file.name].releases}
    likely = {name: pin for name, pin in model.stack.versions.items() if name == "python" or name in matrix.subjects}
    points = selection.axis_points(matrix, case, constraints.changed(likely=likely, companions=companions or None))
    for point in sorted(points, key=lambda one: sum(model.versions.get(name) != pin for name, pin in one.axes.items())):
        found = both_sides(planner, change.base, change.head, point)
        if not found[0].refusal:
            break
    return found


def _as_error(environment: Environment) -> Environment:
    """A head that cannot be installed has not been seen to break anything."""
    why = environment.refusal
    return replace(environment, refusal=why._replace(verdict="error", signature="")) if why else environment
