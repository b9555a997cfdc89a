"""Which stacks a revision may run on, best first."""

from collections.abc import Callable

from packaging.specifiers import SpecifierSet

from repro.catalogue.matrix import Matrix
from repro.model.constraints import Constraints, admits, exact_version, parsed, same_minor
from repro.model.revision import Revision
from repro.model.stack import Stack
from repro.packages.resolve import today

# Python 3.N came out in October of the year 2011 + N.
_YEAR_OFFSET = 2011
# Of the Pythons from 3.7 on, every third is the usual one for three years. So few are installed, and neighbouring
# releases seldom differ by their Python.
_FIRST_USUAL, _USUAL_STEP = 7, 3


def came_out(python: str) -> str:
    return f"{_YEAR_OFFSET + _minor(python)}-10-31"


def has_wheels_by(python: str) -> str:
    """The day by which most packages had wheels for it."""
    return min(today(), f"{_YEAR_OFFSET + _minor(python) + 1}-07-01")


def candidate_stacks(matrix: Matrix, revision: Revision, constraints: Constraints) -> list[list[Stack]]:
    """In tiers. A tier is only looked at if nothing in the one before it works."""
    if constraints.stack:
        return [[matrix.stack(constraints.stack)]]
    if constraints.day:
        stacks = (matrix.stack(matrix.bare_stacks[python]) for python in newest_first(matrix, constraints.day))
        return [[stack for stack in stacks if suits_python(stack, constraints)]]
    homes = home_stacks(matrix, revision, constraints)
    if constraints.home and not matrix.uses_declared(constraints.home):
        return [homes]
    is_listed = revision.name in matrix.subjects and revision.release in matrix.subjects[revision.name].releases
    if homes and (is_listed or not revision.offer.files) and not (constraints.flags or constraints.frozen):
        return [homes]
    bare = [stack for stack in bare_stacks(matrix, revision) if suits_python(stack, constraints)]
    return [homes, sorted(bare, key=lambda stack: not same_minor(constraints.likely.get("python"), stack.python))]


def home_stacks(matrix: Matrix, revision: Revision, constraints: Constraints) -> list[Stack]:
    """The catalogue's stacks for the library. Those that meet the needs as they are, if any do."""
    stacks = matrix.stacks_for(constraints.home) if constraints.home in matrix.subjects else []
    stacks = [stack for stack in stacks if suits_python(stack, constraints)]
    needs = [need for need in map(parsed, constraints.needs) if not matrix.is_layered(need.name)]
    stacks = [stack for stack in stacks if all(admits(need, stack.versions.get(need.name)) for need in needs)] or stacks
    wishes = [*constraints.flags, *constraints.frozen, *(f"{name}=={pin}" for name, pin in constraints.axes.items())]
    wishes += [f"{revision.name}=={revision.release}"] if revision.release else []

    def distance(stack: Stack) -> tuple[int, int]:
        held = [
            (need, stack.versions[need.name])
            for need in map(parsed, wishes)
            if need.name in stack.versions and not matrix.is_layered(need.name)
        ]
        unmet = [(need, version) for need, version in held if not admits(need, version)]
        far = sum(not same_minor(exact_version(need), version) for need, version in unmet)
        unlike = sum(
            not same_minor(stack.versions[name], version)
            for name, version in constraints.likely.items()
            if name in stack.versions
        )
        return far, unlike

    return sorted(stacks, key=distance)


def bare_stacks(matrix: Matrix, revision: Revision) -> list[Stack]:
    """The usual Python of the revision's day, then the others that were out, then those that came later."""
    day = revision.date or today()
    # It takes a year until a Python is common.
    newest_common = int(day[:4]) - _YEAR_OFFSET - 1 - (day[5:] < "10-01")
    usual = newest_common - (newest_common - _FIRST_USUAL) % _USUAL_STEP
    subject = matrix.subjects.get(revision.name)
    if not revision.date and subject and subject.stacks:
        usual = _minor(matrix.stacks_for(revision.name)[0].python)

    def order(python: str) -> tuple[int, int]:
        minor = _minor(python)
        return (0 if usual <= minor <= max(usual, newest_common) else 1 if minor < usual else 2), abs(minor - usual)

    return [matrix.stack(matrix.bare_stacks[python]) for python in sorted(matrix.bare_stacks, key=order)]


def newest_first(matrix: Matrix, day: str, counts_from: Callable[[str], str] = came_out) -> list[str]:
    """The Pythons that count on that day, and then the later ones."""
    ready = [python for python in matrix.bare_stacks if counts_from(python) <= day]
    return [*reversed(ready), *(python for python in matrix.bare_stacks if python not in ready)]


def suits_python(stack: Stack, constraints: Constraints) -> bool:
    return not constraints.pythons or SpecifierSet(constraints.pythons).contains(
        stack.versions["python"], prereleases=True
    )


def _minor(python: str) -> int:
    return int(python.partition(".")[2])
