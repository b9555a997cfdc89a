"""Constraints + a revision -> an environment. Every command gets its environments here."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import msgspec

from repro.catalogue.environment_locks import Resolved
from repro.catalogue.matrix import Matrix
from repro.model.artifacts import PROJECT, SNAPSHOT, Artifact
from repro.model.constraints import Constraints, admits, parsed
from repro.model.environment import Environment
from repro.model.judgement import Judgement
from repro.model.revision import Revision
from repro.model.stack import Stack
from repro.packages import archives
from repro.packages.cache import Cache, digest
from repro.packages.declarations import declarations_of
from repro.packages.resolve import Build
from repro.planning.companions import companion_files
from repro.planning.memory import CachedResolutions, Memory
from repro.planning.resolution import Resolver
from repro.planning.stacks import candidate_stacks
from repro.support import progress
from repro.support.errors import BuildFailed, HarnessError, NoFile, ReproError, Unsuitable

# Each may have cost an interpreter and a build.
COSTLY_FAILURES = 3


def _no_build(artifact: Artifact, _: str) -> Artifact:
    raise AssertionError(f"a planner that only reads locks was asked for {artifact.name}")


class Planner:
    def __init__(self, matrix: Matrix, cache: Cache, build: Build = _no_build, memory: Memory | None = None) -> None:
        self.matrix, self.cache, self.wheel = matrix, cache, build
        self._memory = memory or CachedResolutions(cache)
        self._stacks: dict[str, Stack] = {}
        self._said: set[str] = set()

    def environment(self, revision: Revision, constraints: Constraints) -> Environment:
        return next(self.environments(revision, constraints))

    def environments(self, revision: Revision, constraints: Constraints) -> Iterator[Environment]:
        """One for each stack that will do, the best first. If none will, one whose `refusal` says why."""
        tiers = candidate_stacks(self.matrix, revision, constraints)
        failures: list[tuple[Stack, Unsuitable]] = []
        for stacks, lenient in ((stacks, lenient) for stacks in tiers for lenient in (False, True)):
            found, costly = False, 0
            for stack in stacks:
                try:
                    environment = self._on(stack, revision, constraints, lenient)
                except Unsuitable as failure:
                    failures.append((stack, failure))
                    if (costly := costly + isinstance(failure, BuildFailed)) == COSTLY_FAILURES:
                        break
                except HarnessError as error:
                    yield _refused(stack, revision, constraints, Judgement("error", str(error)))
                    return
                else:
                    found = True
                    yield environment
            if found:
                return
        yield self._refusal(revision, constraints, failures)

    def swapped(self, model: Environment, revision: Revision) -> Environment | None:
        """The model with this revision as its library, if both are checkouts that declare the same."""
        old, python = model.library, model.stack.python
        new = revision.offer.file_for(python)
        if old is None or new is None or not old.file == new.file == PROJECT:
            return None
        new = msgspec.structs.replace(new, editable=old.editable)
        with suppress(ReproError):
            if len({declarations_of(self.cache, self.wheel(file, python)) for file in (old, new)}) == 1:
                return replace(model, subject=revision.subject, library=new)
        return None

    def build_ahead(self, revision: Revision, constraints: Constraints) -> None:
        """Build a checkout for its likeliest Python. `environments` tells of a failure."""
        stack = self.placeholder(revision, constraints).stack
        with suppress(ReproError):
            if (file := revision.offer.file_for(stack.python)) and file.build:
                self.wheel(file, stack.python)

    def placeholder(self, revision: Revision, constraints: Constraints) -> Environment:
        """For a cell that is not run, and only needs a name."""
        stacks = (stack for tier in candidate_stacks(self.matrix, revision, constraints) for stack in tier)
        stack = next(stacks, None) or self.matrix.stack([*self.matrix.bare_stacks.values()][-1])
        return Environment(stack, revision.subject, revision.release, axes=constraints.axes)

    def _on(self, stack: Stack, revision: Revision, constraints: Constraints, lenient: bool) -> Environment:
        matrix = self.matrix
        home = None if constraints.day else constraints.home
        is_home = home is not None and (stack in matrix.stacks_for(home) or not matrix.uses_declared(home))
        library, is_declared = self._library(stack, revision, constraints, is_home)
        companions = companion_files(matrix, stack, revision, constraints) if is_home else {}
        present = stack.versions | {package: file.version for package, file in companions.items()}
        resolved = Resolved()
        if is_declared or self._asks_for_more(revision, constraints, present):
            resolver = Resolver(
                matrix,
                self.cache,
                self.wheel,
                revision,
                constraints,
                stack,
                library if is_declared else None,
                present,
                lenient,
            )
            resolved = self._resolved(resolver)
        tested = {*companions, *constraints.axes}
        companions |= {file.name: file for file in resolved.files if file.name in tested}
        return Environment(
            self._with_conda(stack, resolved),
            revision.subject,
            revision.release,
            library,
            tuple(companions.values()),
            tuple(file for file in resolved.files if file.name not in tested),
            constraints.axes,
            constraints.hides,
            resolved.asked_for,
        )

    def _library(
        self, stack: Stack, revision: Revision, constraints: Constraints, is_home: bool
    ) -> tuple[Artifact | None, bool]:
        """The subject's file, unless something else brings it; and whether its declarations are read."""
        matrix, name = self.matrix, revision.name
        if revision.subject.kind == "release":
            is_brought = stack.versions.get(name) == revision.release and not matrix.is_layered(name)
            is_from_conda = name in matrix.rules and matrix.rules[name].conda and not constraints.cuda
            if name == "python" or is_brought or is_from_conda:
                return None, False
        # The stack and the companions were chosen to hold what a locked release needs.
        is_locked = is_home and matrix.is_layered(name) and revision.release in matrix.subjects[name].releases
        offer = (
            matrix.releases(name)[revision.subject.id]
            if is_locked and revision.subject.kind == "release"
            else revision.offer
        )
        file = offer.file_for(stack.python)
        if file is None:
            raise NoFile(name, f"no wheel for Python {stack.python}")
        file = archives.with_hash(self.cache, file)
        if is_locked or file.file == SNAPSHOT or not matrix.uses_declared(name):
            return file, False
        editable = constraints.runs_tests and file.file == PROJECT
        return (file if file.is_wheel else msgspec.structs.replace(file, build=True, editable=editable)), True

    def _asks_for_more(self, revision: Revision, constraints: Constraints, present: dict[str, str]) -> bool:
        texts = [
            *constraints.needs,
            *constraints.flags,
            *constraints.frozen,
            *constraints.stated,
            *filter(None, [constraints.home]),
        ]
        texts += [f"{name}=={version}" for name, version in constraints.axes.items()]
        modules = [*constraints.imports, *revision.imports]
        texts += filter(None, map(self.matrix.known_modules.get, modules)) if modules else []
        needs = [need for need in map(parsed, texts) if need.name not in (revision.name, *constraints.hides)]
        is_from_conda = revision.name in self.matrix.rules and self.matrix.rules[revision.name].conda
        needs += [parsed(f"{revision.name}=={revision.release}")] if is_from_conda and revision.release else []
        return bool(constraints.supplied or constraints.runs_tests) or any(
            need.extras or not admits(need, present.get(need.name)) for need in needs
        )

    def _resolved(self, resolver: Resolver) -> Resolved:
        resolved = self._memory.resolved(resolver)
        if resolved.failure:
            if resolved.was_costly:
                raise BuildFailed(resolved.failure)
            raise NoFile(resolved.lacking, resolved.failure) if resolved.lacking else Unsuitable(resolved.failure)
        for note in set(resolved.notes) - self._said:
            self._said.add(note)
            progress.say(note)
        return resolved

    def _with_conda(self, stack: Stack, resolved: Resolved) -> Stack:
        if not resolved.conda:
            return stack
        name = "-".join([stack.name, *(package + version for package, version in sorted(resolved.from_conda.items()))])
        preload = tuple(module for package in sorted(resolved.from_conda) for module in self.matrix.modules_of(package))
        return self._stacks.setdefault(
            digest((name, resolved.conda)), replace(stack, name=name, conda=resolved.conda, preload=preload)
        )

    def _refusal(
        self, revision: Revision, constraints: Constraints, failures: list[tuple[Stack, Unsuitable]]
    ) -> Environment:
        if not failures:
            stack = self.placeholder(revision, constraints).stack
            reason = f"no stack has a Python {constraints.pythons}" if constraints.pythons else "no stack suits it"
            return _refused(stack, revision, constraints, Judgement("n/a", reason))

        def lacks(failure: Unsuitable) -> str | None:
            return failure.package if isinstance(failure, NoFile) else None

        # Of all Pythons, one that got as far as a build or a conflict tells most.
        stack, failure = min(failures, key=lambda pair: (lacks(pair[1]) == revision.name, lacks(pair[1]) is not None))
        is_absent = lacks(failure) == revision.name
        judgement = (
            Judgement("n/a", str(failure))
            if is_absent
            else Judgement("blocked", f"It cannot be installed: {failure}", "not installable")
        )
        return _refused(stack, revision, constraints, judgement)


def _refused(stack: Stack, revision: Revision, constraints: Constraints, why: Judgement) -> Environment:
    return Environment(stack, revision.subject, revision.release, axes=constraints.axes, refusal=why)
