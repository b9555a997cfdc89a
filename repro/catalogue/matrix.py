"""Reads matrix.toml and its locks."""

import re
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

import msgspec
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from repro.model.artifacts import Artifact, Release, module_name
from repro.model.stack import Stack
from repro.packages.rules import Rule
from repro.support import files
from repro.support.errors import UsageError, near_matches
from repro.support.standard_library import STANDARD_MODULES

BUILT_IN = Path(__file__).resolve().parents[1]
# Names become file names, image tags and parts of cell ids.
Name = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9][a-z0-9._-]*$")]


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    pass


class StackSpec(Strict):
    template: str = ""
    python: Annotated[str, msgspec.Meta(pattern=r"^(3\.([6-9]|\d\d))?$")] = ""
    date: Annotated[str, msgspec.Meta(pattern=r"^(\d{4}-\d\d-\d\d)?$")] = ""
    conda: list[str] = []
    packages: list[str] = []
    preload: list[Annotated[str, msgspec.Meta(pattern=r"^[\w.]+$")]] = []
    env: dict[str, str] = {}

    def __post_init__(self) -> None:
        for package in self.packages:
            Requirement(package)

    @property
    def inputs(self) -> list[str]:
        """What the lock depends on."""
        return [f"python={self.python}", *self.conda, self.date, *sorted(self.packages)]


class Companions(Strict, kw_only=True):
    releases: str = ""
    packages: dict[str, str] = msgspec.field(name="with")

    def __post_init__(self) -> None:
        SpecifierSet(self.releases)


class SubjectSpec(Strict):
    stacks: list[str] = []
    releases: list[str] = []
    since: str = "0"
    axis: list[str] = []
    companions: list[Companions] = []
    use_declared: bool = True

    def __post_init__(self) -> None:
        Version(self.since)
        self.releases.sort(key=Version)
        if stray := set(self.axis) - set(self.releases):
            raise ValueError(f"axis has {min(stray)}, which is not among the releases")

    @property
    def tested(self) -> list[str]:
        return [version for version in self.releases if Version(version) >= Version(self.since)]

    def companions_of(self, version: str) -> dict[str, str]:
        rules = (rule for rule in self.companions if SpecifierSet(rule.releases).contains(version, prereleases=True))
        return next((rule.packages for rule in rules), {})


class CoreEntry(Strict):
    case: str
    stack: str
    release: str | None = None


class MatrixFile(Strict, kw_only=True):
    schema: int
    core: list[CoreEntry] = []
    templates: dict[str, StackSpec] = {}
    stacks: dict[Name, StackSpec] = {}
    subjects: dict[Name, SubjectSpec] = {}
    packages: dict[Name, Rule] = {}
    causes: dict[str, str] = {}


class StackLock(Strict):
    schema: int
    inputs: list[str]
    conda: tuple[Artifact, ...]
    pypi: tuple[Artifact, ...]


class SubjectLock(Strict):
    schema: int
    pythons: list[str]
    releases: list[Release]
    on_index: list[str] = []
    """Every final release that the index had, so that a table claims nothing about one that was not run."""


class Matrix:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "matrix.toml"
        declared = files.load(self.path, MatrixFile, "See docs/matrix.md for its form.")
        self.core, self.subjects, self.causes = declared.core, declared.subjects, declared.causes
        self.specs = {name: self._expanded(spec, declared.templates) for name, spec in declared.stacks.items()}
        self._own_rules = declared.packages
        self._stacks: dict[str, Stack] = {}
        self._homes: dict[str, list[Stack]] = {}
        self._releases: dict[str, dict[str, Release]] = {}
        self._check_references()

    @cached_property
    def pythons(self) -> list[str]:
        return sorted({spec.python for spec in self.specs.values()}, key=Version)

    @cached_property
    def bare_stacks(self) -> dict[str, str]:
        """For each Python, oldest first, the name of a stack that holds nothing else. Every catalogue has ours."""
        own = {
            spec.python: name for name, spec in reversed(self.specs.items()) if spec == StackSpec(python=spec.python)
        }
        every = (self._built_in.bare_stacks if self._built_in else {}) | own
        return {python: every[python] for python in sorted(every, key=Version)}

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return (self._built_in.rules if self._built_in else {}) | self._own_rules

    @cached_property
    def pypi_names(self) -> dict[str, str]:
        """For each conda package that stands in for one of PyPI's, that one's name."""
        return {rule.conda: package for package, rule in self.rules.items() if rule.conda}

    @cached_property
    def message_appendix(self) -> str:
        return "|".join(rule.message_appendix for rule in self.rules.values() if rule.message_appendix)

    @cached_property
    def known_modules(self) -> dict[str, str]:
        """Module -> package, for the subjects and what the stacks lock. No other name is installed for an import."""
        stacks = [self.stack(name) for name in self.specs]
        names = [package.name for stack in stacks for package in stack.pypi]
        names += [name for stack in stacks for name in stack.pypi_names.values() if name in stack.versions]
        found = {module: name for name in [*names, *self.subjects] for module in self.modules_of(name)}
        return {module: name for module, name in found.items() if module not in STANDARD_MODULES}

    def package_of(self, module: str) -> str | None:
        """If the catalogue knows it at all."""
        ruled = (name for name, rule in self.rules.items() if module in self.modules_of(name) and not rule.replaced_by)
        inherited = self._built_in.known_modules if self._built_in else {}
        return self.known_modules.get(module) or inherited.get(module) or next(ruled, None)

    def modules_of(self, package: str) -> list[str]:
        return (self.rules[package].modules if package in self.rules else []) or [module_name(package)]

    def is_general(self, package: str) -> bool:
        return package in self.rules and self.rules[package].general

    def uses_declared(self, package: str) -> bool:
        return package not in self.subjects or self.subjects[package].use_declared

    @cached_property
    def _built_in(self) -> Matrix | None:
        return None if self.folder == BUILT_IN / "matrix" else _built_in_matrix()

    def lock_path(self, kind: str, name: str) -> Path:
        return self.folder / "locks" / kind / f"{name}.json"

    def stack(self, name: str) -> Stack:
        if name not in self._stacks:
            if name not in self.specs and self._built_in and name in self._built_in.bare_stacks.values():
                return self._built_in.stack(name)
            if name not in self.specs:
                raise UsageError(f"There is no stack {name}.{near_matches(name, list(self.specs))} See `repro doctor`.")
            spec, lock = self.specs[name], self.stack_lock(name)
            if lock is None:
                raise UsageError(f"{self.path}: stack {name} is new or has changed. Run `repro lock`.")
            stack = Stack(
                name, spec.python, lock.conda, lock.pypi, tuple(spec.preload), spec.env, spec.date, self.pypi_names
            )
            # Threads that plan side by side must get one object, since a worker is started for each.
            self._stacks.setdefault(name, stack)
        return self._stacks[name]

    def stack_lock(self, name: str) -> StackLock | None:
        """None if the lock is missing or stale."""
        path = self.lock_path("stacks", name)
        lock = files.load(path, StackLock, f"Run `repro lock {name}`.") if path.exists() else None
        return lock if lock and lock.inputs == self.specs[name].inputs else None

    def releases(self, subject: str) -> dict[str, Release]:
        if subject not in self._releases:
            lock = self.subject_lock(subject)
            if lock is None:
                raise UsageError(f"{self.path}: subject {subject} is new or has changed. Run `repro lock`.")
            self._releases[subject] = {release.version: release for release in lock.releases}
        return self._releases[subject]

    def subject_lock(self, name: str) -> SubjectLock | None:
        path = self.lock_path("subjects", name)
        lock = files.load(path, SubjectLock, f"Run `repro lock {name}`.") if path.exists() else None
        current = lock and [release.version for release in lock.releases] == self.subjects[name].releases
        return lock if lock and current and set(lock.pythons) >= set(self.pythons) else None

    def is_layered(self, name: str) -> bool:
        """Whether the package is laid over stacks, not brought by them."""
        return name in self.subjects and bool(self.subjects[name].releases)

    def stacks_for(self, subject: str) -> list[Stack]:
        """The subject's stacks, its home first."""
        if subject not in self._homes:
            patterns = self.subjects[subject].stacks
            names = (name for pattern in patterns for name in self.specs if fnmatchcase(name, pattern))
            self._homes[subject] = [self.stack(name) for name in dict.fromkeys(names)]
        return list(self._homes[subject])

    def _expanded(self, spec: StackSpec, templates: dict[str, StackSpec]) -> StackSpec:
        if not spec.template:
            return spec
        if spec.template not in templates:
            raise UsageError(f"{self.path}: template {spec.template} is not defined, or uses itself. Define it.")
        others = {name: template for name, template in templates.items() if name != spec.template}
        base = self._expanded(templates[spec.template], others)
        return StackSpec(
            python=spec.python or base.python,
            date=spec.date or base.date,
            conda=base.conda + spec.conda,
            packages=base.packages + spec.packages,
            preload=spec.preload or base.preload,
            env=base.env | spec.env,
        )

    def _check_references(self) -> None:
        def fail(place: str, problem: str) -> UsageError:
            return UsageError(f"{self.path}: {place}: {problem}")

        for name, spec in self.specs.items():
            if not spec.python:
                raise fail(f"stacks.{name}", 'it has no Python. Add python = "3.6" or a template.')
        for name, subject in self.subjects.items():
            for pattern in subject.stacks:
                if not any(fnmatchcase(stack, pattern) for stack in self.specs):
                    raise fail(f"subjects.{name}", f"no stack matches {pattern}. Name one from [stacks].")
            if not subject.use_declared and not subject.stacks:
                raise fail(f"subjects.{name}", "with use_declared = false, name the stacks that hold what it needs.")
            for rule in subject.companions:
                for package, version in rule.packages.items():
                    if version not in self.subjects.get(package, SubjectSpec()).releases:
                        raise fail(f"subjects.{name}", f"add {version} to the releases of [subjects.{package}].")
        for pattern in self.causes:
            try:
                re.compile(pattern)
            except re.error as error:
                raise fail("causes", f"{pattern!r} is not a regular expression ({error}). Escape it.") from error


@cache
def _built_in_matrix() -> Matrix:
    return Matrix(BUILT_IN / "matrix")
