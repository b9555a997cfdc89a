"""What must not get worse. It runs on the head, and on the base only where it does not pass there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import msgspec

from repro.catalogue.case import Case
from repro.judging.comparison import Pair
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.planning import selection
from repro.planning.constraints import both_sides
from repro.running.runner import Runner
from repro.sources.tests import Tests
from repro.support.parallel import in_parallel
from repro.workflows.attempts import Attempt
from repro.workflows.changes import Change
from repro.workflows.rounds import Rounds
from repro.workflows.trials import cells_on


def of_cases(
    rounds: Rounds, cases: Sequence[Case], change: Change, flags: Constraints, model: Environment
) -> list[Pair]:
    runner = rounds.runner
    sides = zip(cases, in_parallel(partial(_sides_near, runner, change, flags, model), cases, width=4), strict=True)
    usable = [
        (case, before, after)
        for case, (before, after) in sides
        if not before.refusal or before.refusal.verdict == "error"
    ]
    head = [cell for case, _, after in usable for cell in cells_on(case, change.head, _as_error(after))]
    passed = {
        cell.name: result for cell, result in zip(head, runner.run(head), strict=True) if result.verdict == "pass"
    }
    base = [
        cell for case, before, _ in usable for cell in cells_on(case, change.base, before) if cell.name not in passed
    ]
    runner.run(base)
    return [*rounds.paired(base, head), *(Pair(name, after=[result]) for name, result in passed.items())]


def of_tests(rounds: Rounds, on_head: Tests, on_base: Tests, attempt: Attempt) -> list[Pair]:
    """`on_base` has the files that the base runs, and `on_head` also says which tests."""
    runner = rounds.runner
    suites = on_head.cells([attempt.after])
    runner.run(suites)
    results = {cell: runner.result(cell) for cell in runner.parts(suites)}
    failing = [cell for cell, result in results.items() if result.verdict not in ("pass", "n/a")]
    selections = []
    for file, whole in {one.file: one for one in on_head.selections if one.file in on_base.folder.files}.items():
        if tests := tuple(cell.test for cell in failing if cell.selection and cell.selection.file == file):
            selections.append(
                msgspec.structs.replace(whole, wanted=whole.wanted if file in tests else tests, share=(0, 1))
            )
    suites = replace(on_base, selections=tuple(selections)).cells([attempt.before])
    runner.run(suites)
    pairs = rounds.paired(runner.parts(suites), failing)
    return [*pairs, *(Pair(cell.name, after=[result]) for cell, result in results.items() if result.verdict == "pass")]


def _sides_near(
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
