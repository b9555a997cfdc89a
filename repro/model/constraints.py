"""Constraints: all that the reproduction and the user ask of an environment."""

from functools import cache
from typing import Any, Self

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


class Constraints(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Requirements are text, so that the whole can be a key in the cache and in a lock."""

    pythons: str = ""
    """A version specifier."""
    stack: str | None = None
    home: str | None = None
    """The library of the catalogue whose stacks and companions are used in place of a bare Python."""
    needs: tuple[str, ...] = ()
    """The reproduction's."""
    flags: tuple[str, ...] = ()
    """The user's. They override needs and declarations that they cannot be met with."""
    frozen: tuple[str, ...] = ()
    """Exact versions from a reporter's list. Those that cannot be installed are left out."""
    stated: tuple[str, ...] = ()
    """Exact versions from a report's text. They give way to what a revision declares."""
    stated_with: str = ""
    """The reporter's release, on which they do not."""
    not_before: str = ""
    """A day whose releases count, even for an older revision."""
    day: str = ""
    """The last day whose releases count, whatever the revision's own. No lock and no kept listing is used then."""
    prereleases: bool = False
    axes: dict[str, str] = {}
    """Exact versions that are part of the cell's id."""
    hides: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    """Modules that the reproduction imports. Only a package that the catalogue knows is added for one."""
    supplied: tuple[str, ...] = ()
    """Modules that a run has missed. An extra that holds one is added."""
    optional: tuple[str, ...] = ()
    """Requirements that the project declares for its tests. They supply a module as an extra does."""
    runs_tests: bool = False
    """Then it gets the project's pytest and plugins, and for `imports` whatever the project declares."""
    companions: dict[str, str] | None = None
    """In place of those that the matrix gives the revision."""
    preferred: dict[str, str] = {}
    """Versions to keep wherever the requirements allow."""
    likely: dict[str, str] = {}
    """The reporter's versions, which only order the stacks."""
    cuda: bool = False

    def changed(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def with_pythons(self, specifier: str) -> Self:
        return self.changed(pythons=",".join(filter(None, (self.pythons, specifier))))


@cache
def parsed(text: str) -> Requirement:
    """Shared between callers, so never changed."""
    need = Requirement(text)
    need.name = canonicalize_name(need.name)
    return need


def admits(need: Requirement, version: str | None) -> bool:
    return version is not None and need.specifier.contains(version, prereleases=True)


def exact_version(need: Requirement) -> str | None:
    return next((spec.version for spec in need.specifier if spec.operator == "==" and "*" not in spec.version), None)


def same_minor(one: str | None, other: str) -> bool:
    return one is not None and one.split(".")[:2] == other.split(".")[:2]
