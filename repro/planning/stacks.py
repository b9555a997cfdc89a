"""Picks stacks that suit a script and the packages under test."""

from collections.abc import Mapping, Sequence

from repro.catalogue.matrix import Matrix
from repro.model.artifacts import module_name
from repro.model.stack import Stack
from repro.planning.wishes import Wishes, exact_version
from repro.support.errors import UsageError

# Python 3.N came out late in the year 2011 + N; three years on, packages have wheels for it and still import.
_PYTHON_YEAR_OFFSET = 2014
_UNDATED_PYTHON = 12


def ranked(
    matrix: Matrix, wishes: Wishes, names: Sequence[str], date: str, versions: Mapping[str, str] | None = None
) -> list[list[Stack]]:
    """The stacks in tiers, best first. Within a tier, all meet the needs equally and the lightest leads."""
    if wishes.stack:
        return [[matrix.stack(wishes.stack)]]
    stacks = [matrix.stack(name) for name, spec in matrix.specs.items() if spec.python in wishes.pythons]
    if not stacks:
        raise UsageError("No stack has a Python that suits. Leave out --python, or add a stack to matrix.toml.")
    involved = libraries_involved(matrix, wishes, names)
    pinned = {need.name: exact_version(need) for need in wishes.packages}
    wanted = {**wishes.frozen, **{name: pin for name, pin in pinned.items() if pin}, **(versions or {})}
    brought = [name for name in involved if not matrix.is_layered(name)]
    homes = [matrix.stacks_for(name) for name in involved]
    period = int(date[:4]) - _PYTHON_YEAR_OFFSET if date else _UNDATED_PYTHON

    def shortfall(stack: Stack) -> tuple[int, int, int]:
        unfit = sum(not is_made_for(matrix, stack, name) for name in involved)
        off = sum(not same_minor(stack.versions.get(name), wanted[name]) for name in brought if name in wanted)
        off += sum(
            not need.specifier.contains(stack.versions.get(need.name, "0"))
            for need in wishes.packages
            if need.name in brought and need.name not in wanted
        )
        return unfit, off, -len(wishes.imports & _from_conda(stack))

    def preference(stack: Stack) -> tuple[int, int, int]:
        order = sum(home.index(stack) if stack in home else len(stacks) for home in homes)
        return order, len(stack.preload), abs(int(stack.python.partition(".")[2]) - period)

    tiers: dict[tuple[int, int, int], list[Stack]] = {}
    for stack in sorted(stacks, key=preference):
        tiers.setdefault(shortfall(stack), []).append(stack)
    return [tiers[key] for key in sorted(tiers)]


def libraries_involved(matrix: Matrix, wishes: Wishes, names: Sequence[str]) -> list[str]:
    """The matrix's libraries that are under test, asked for or imported."""
    imported = [name for name in matrix.subjects if module_name(name) in wishes.imports]
    mentioned = dict.fromkeys([*names, *(need.name for need in wishes.packages), *imported])
    hidden = set(map(module_name, wishes.hides))
    known = (name for name in mentioned if name in matrix.subjects and matrix.subjects[name].stacks)
    return [name for name in known if module_name(name) not in hidden]


def is_made_for(matrix: Matrix, stack: Stack, name: str) -> bool:
    """Whether the matrix runs this library on the stack, which then has all that the library needs."""
    hosts = [
        host
        for host, subject in matrix.subjects.items()
        if host == name or any(name in rule.packages for rule in subject.companions)
    ]
    return any(stack in matrix.stacks_for(host) for host in hosts)


def same_minor(one: str | None, other: str) -> bool:
    return one is not None and one.split(".")[:2] == other.split(".")[:2]


def _from_conda(stack: Stack) -> set[str]:
    """Preloaded modules that PyPI cannot supply, or only in a much larger build."""
    modules = {name.partition(".")[0] for name in stack.preload}
    on_pypi = {package.module for package in stack.pypi} | {"numpy"}
    return {module for module in modules - on_pypi if any(package.name.endswith(module) for package in stack.conda)}
