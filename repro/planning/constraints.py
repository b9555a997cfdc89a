"""Merges the flags with a reproduction's needs, and derives the constraints of related runs."""

import threading
from collections.abc import Iterator, Sequence

from repro.catalogue.matrix import Matrix
from repro.model.constraints import Constraints, parsed
from repro.model.environment import Environment
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.model.stack import Stack
from repro.planning.companions import companion_sets
from repro.planning.environments import Planner
from repro.planning.selection import axis_points
from repro.planning.stacks import home_stacks

# Each further stack may have to be downloaded and built.
STACKS_TRIED = 4


def merged(matrix: Matrix, reproduction: Reproduction, flags: Constraints, tested: Sequence[str]) -> Constraints:
    """A library whose declarations are unusable takes its stacks wherever it is tested, asked for or imported."""
    constraints = reproduction.constrain(flags).changed(likely=reproduction.info.reporter)
    modules = constraints.supplied if constraints.runs_tests else constraints.imports
    imported = [name for name in matrix.subjects if set(matrix.modules_of(name)) & set(modules)]
    involved = [*tested, *(parsed(text).name for text in constraints.flags), *imported]
    undeclared = (name for name in involved if not matrix.uses_declared(name) and name not in constraints.hides)
    return constraints.changed(home=constraints.home or next(undeclared, None))


def alternatives(
    matrix: Matrix, reproduction: Reproduction, revision: Revision, constraints: Constraints
) -> Iterator[Constraints]:
    """Where the reproduction might show its bug on the revision, the likeliest first."""
    points = list(axis_points(matrix, reproduction, constraints))
    if constraints.home is None:
        pythons = (
            [stack.python for stack in matrix.stacks_for(revision.name)] if revision.name in matrix.subjects else []
        )
        yield from points
        pythons = [] if reproduction.knows_its_axes else pythons
        yield from (
            constraints.with_pythons(f"=={python}.*") for python in dict.fromkeys(pythons) if not constraints.stack
        )
        return
    stacks = (
        [] if constraints.stack else _worth_trying(matrix, reproduction, home_stacks(matrix, revision, constraints))
    )
    for stack in [None, *(stack.name for stack in stacks[1:])]:
        for companions in companion_sets(matrix, revision):
            yield from (point.changed(stack=stack or point.stack, companions=companions) for point in points)


def alike(planner: Planner, revision: Revision, constraints: Constraints, model: Environment) -> Environment:
    """The revision with the model's packages, except where it declares others; and its Python, if it admits that."""
    if swapped := planner.swapped(model, revision):
        return swapped
    preferring = constraints.changed(preferred=resolved_versions(planner.matrix, model))
    is_locked = model.stack.name in planner.matrix.specs
    same = (
        preferring.changed(stack=model.stack.name)
        if is_locked
        else preferring.with_pythons(f"=={model.stack.python}.*")
    )
    found = planner.environment(revision, same)
    return planner.environment(revision, preferring) if found.refusal and found.refusal.verdict != "error" else found


def both_sides(
    planner: Planner, base: Revision, head: Revision, constraints: Constraints
) -> tuple[Environment, Environment]:
    threading.Thread(target=planner.build_ahead, args=(head, constraints), daemon=True).start()
    before = planner.environment(base, constraints)
    if before.refusal:
        return before, before
    after = alike(planner, head, constraints, before)
    if not after.refusal and after.stack.python != before.stack.python:
        # The head has dropped the base's Python, so the base moves to the head's if it can.
        moved = planner.environment(base, constraints.with_pythons(f"=={after.stack.python}.*"))
        if not moved.refusal and moved.stack.python == after.stack.python:
            return moved, alike(planner, head, constraints, moved)
    return before, after


def resolved_versions(matrix: Matrix, environment: Environment) -> dict[str, str]:
    from_conda = [name for name, rule in matrix.rules.items() if rule.conda and name in environment.versions]
    names = [*(layer.name for layer in (*environment.companions, *environment.dependencies)), *from_conda]
    return {name: environment.versions[name] for name in names if name in environment.versions}


def _worth_trying(matrix: Matrix, reproduction: Reproduction, stacks: Sequence[Stack]) -> list[Stack]:
    if reproduction.knows_its_axes:
        # After the likeliest and the library's home, another Python is a better bet than a neighbouring stack.
        by_python = {stack.python: stack for stack in reversed(stacks)}
        return list(dict.fromkeys([*stacks[:2], *by_python.values()]))
    # The core stacks are the reporters' own, and spread over the years.
    core = [entry.stack for entry in matrix.core]
    spread = [stack for stack in reversed(stacks[1:]) if stack.name in core] or list(reversed(stacks[1:]))
    return [*stacks[:1], *spread][:STACKS_TRIED]
