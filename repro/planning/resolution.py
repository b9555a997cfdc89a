"""Resolves what a revision declares, with all that is asked of it, on one stack."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import msgspec

from repro.catalogue.environment_locks import Resolved
from repro.catalogue.matrix import Matrix
from repro.model.artifacts import Artifact, admits_python
from repro.model.constraints import Constraints, admits, exact_version, parsed, same_minor
from repro.model.revision import Revision
from repro.model.stack import Stack
from repro.packages import archives, conda, index
from repro.packages.cache import Cache
from repro.packages.declarations import Declarations, applying, declarations_of, without_marker
from repro.packages.offer import IndexOffer, Request
from repro.packages.resolve import Build, Resolution, first_day, resolve, today
from repro.packages.rules import NO_RULE, Rule
from repro.planning.stacks import bare_stacks, has_wheels_by
from repro.planning.suppliers import suppliers
from repro.support import progress
from repro.support.errors import BuildFailed, UnknownPackage, Unsuitable

# Up to this one, `python -m venv` installed setuptools.
LAST_PYTHON_WITH_IMPLIED = (3, 11)


@dataclass
class Resolver:
    matrix: Matrix
    cache: Cache
    build: Build
    revision: Revision
    constraints: Constraints
    stack: Stack
    library: Artifact | None
    """None if the subject's declarations are not read."""
    present: Mapping[str, str]
    lenient: bool
    notes: list[str] = field(default_factory=list)
    has_built: bool = False

    def resolved(self) -> Resolved:
        subject = self.revision.subject
        progress.say(f"resolving {subject.name} {subject.id[:12]} for Python {self.stack.python}")
        try:
            return self._resolved()
        except Unsuitable as failure:
            return Resolved(failure=str(failure), was_costly=self.has_built or isinstance(failure, BuildFailed))

    def _resolved(self) -> Resolved:
        request = self._request()
        # What the flags rule out is known before anything is built.
        first_day(self.cache, request)
        declared = self._declarations()
        name, python = self.revision.name, self.stack.python
        extras = {
            extra
            for need in applying([*self.constraints.needs, *self.constraints.flags], python)
            if need.name == name
            for extra in need.extras
        }
        self.notes += [
            f"{name} {self.revision.subject.id[:12]} has no extra {extra}"
            for extra in sorted(extras - set(declared.extras))
            if self.library
        ]
        request = replace(request, declared=[*declared.requirements(name, python, sorted(extras)), *request.declared])
        request = self._dated(request, declared)
        found = self._resolve(request)
        for module in dict.fromkeys(
            [*self.constraints.imports, *sorted(self.revision.imports), *self.constraints.supplied]
        ):
            request, found = self._supplying(module, request, found, declared)
        frozen = {parsed(text).name for text in self.constraints.frozen}
        asked_for = {parsed(text).name for text in IndexOffer(self.cache, request).roots()} - frozen | set(
            found.from_conda
        )
        return Resolved(
            files=found.files,
            conda=self._conda_packages(found.from_conda),
            from_conda=found.from_conda,
            asked_for=tuple(sorted(asked_for)),
            notes=tuple(self.notes),
        )

    @property
    def _rules(self) -> Mapping[str, Rule]:
        rules = self.matrix.rules
        return {name: rule for name, rule in rules.items() if not rule.conda} if self.constraints.cuda else rules

    def _request(self) -> Request:
        constraints, python, subject = self.constraints, self.stack.python, self.revision.name
        flags = [without_marker(need) for need in applying(constraints.flags, python)]
        flags += [f"{name}=={version}" for name, version in constraints.axes.items()]
        is_from_conda = bool(self._rules.get(subject, NO_RULE).conda and self.revision.subject.kind == "release")
        flags = [text for text in flags if parsed(text).name != subject]
        flags += [f"{subject}=={self.revision.release}"] if is_from_conda else []
        needs = [without_marker(need) for need in applying(constraints.needs, python) if need.name != subject]
        needs += [constraints.home] if constraints.home and constraints.home != subject else []
        request = Request(
            python=python,
            date=self.revision.date,
            must_be_dated=self.library is not None and self.revision.date < today(),
            declared=needs,
            demanded=flags,
            absent=[*constraints.hides, *([] if is_from_conda else [subject])],
            present=self.present,
            preferred=constraints.preferred,
            undeclared=[name for name in self.matrix.subjects if not self.matrix.uses_declared(name)],
            rules=self._rules,
            lenient=self.lenient,
        )
        frozen = self._installable_pins(request, {subject, *(parsed(text).name for text in flags)})
        names = [parsed(text).name for text in frozen]
        # A reporter's packages were installed together, whatever they declare.
        forced = [*names, *(parsed(text).name for text in flags if self.lenient)]
        return replace(request, demanded=[*flags, *frozen], forced=forced, closed=names if self.lenient else [])

    def _installable_pins(self, request: Request, settled: set[str]) -> list[str]:
        offer, found = IndexOffer(self.cache, request), []
        dropped = [pattern for rule in self._rules.values() for pattern in rule.drops]
        for need in applying(self.constraints.frozen, request.python):
            if need.name in settled or any(fnmatchcase(need.name, pattern) for pattern in dropped):
                continue
            pin, candidates = exact_version(need) or "", offer.candidates(need.name)
            fitting = [version for version in [*candidates, self.present.get(need.name, "0")] if admits(need, version)]
            if not fitting and self._rules.get(need.name, NO_RULE).conda:
                fitting = [version for version in candidates if same_minor(version, pin)][-1:]
                self.notes += [
                    f"{need.name} {version} stands in for {pin}, which has no CPU build" for version in fitting
                ]
            if fitting and self._builds(offer, need.name, fitting[-1]):
                found.append(f"{need.name}=={fitting[-1]}")
            elif not fitting and not self.lenient and self._suits_another_python(need.name, pin):
                raise Unsuitable(f"{need.name}=={pin} has no wheel for Python {request.python}")
            else:
                self.notes.append(f"{need.name}=={pin} is left out: it cannot be installed on Python {request.python}")
        return found

    def _builds(self, offer: IndexOffer, name: str, version: str) -> bool:
        candidate = offer.candidate(name, version)
        try:
            if candidate and candidate.file:
                self.build(archives.with_hash(self.cache, candidate.file), self.stack.python)
        except Unsuitable:
            return False
        return True

    def _suits_another_python(self, name: str, pin: str) -> bool:
        try:
            releases = [
                one for one in index.recent_releases(self.cache, name) if admits(parsed(f"{name}=={pin}"), one.version)
            ]
        except UnknownPackage:
            return False
        return any(release.file_for(python) for release in releases for python in self.matrix.bare_stacks)

    def _declarations(self) -> Declarations:
        if self.library is None:
            return Declarations()
        self.has_built = self.library.build
        declared = declarations_of(self.cache, self.build(self.library, self.stack.python))
        if not admits_python(declared.requires_python, self.stack.python) and not self.lenient:
            raise Unsuitable(f"{self.revision.name} needs Python {declared.requires_python}")
        return declared

    def _dated(self, request: Request, declared: Declarations) -> Request:
        """A flag, a later Python or a stack can move the date on. All else stays as on the revision's day."""
        own_day = self.revision.date
        if not own_day:
            return request
        is_oldest = self.stack.python == next(iter(self.matrix.bare_stacks))
        day = max(
            first_day(self.cache, request), self.stack.date, "" if is_oldest else has_wheels_by(self.stack.python)
        )
        preferred = dict(request.preferred)
        if day > own_day and not preferred and self.library:
            python = next(
                stack.python
                for stack in [*bare_stacks(self.matrix, self.revision), self.stack]
                if self.revision.offer.file_for(stack.python)
            )
            plain = Request(
                python=python,
                date=own_day,
                declared=declared.requirements(self.revision.name, python),
                absent=request.absent,
                undeclared=request.undeclared,
                rules=request.rules,
            )
            with suppress(Unsuitable):
                preferred = {
                    name: pin for name, pin in self._resolve(plain).versions.items() if name not in self.present
                }
        return replace(request, date=day, preferred=preferred)

    def _resolve(self, request: Request) -> Resolution:
        roots = [
            parsed(text) for text in (*request.declared, *request.demanded) if parsed(text).name not in request.absent
        ]
        if all(admits(need, request.present.get(need.name)) and not need.extras and not need.url for need in roots):
            return Resolution()
        return resolve(self.cache, replace(request, date=first_day(self.cache, request)), self.build)

    def _supplying(
        self, module: str, request: Request, found: Resolution, declared: Declarations
    ) -> tuple[Request, Resolution]:
        is_missed = module in self.constraints.supplied
        known = self.matrix.known_modules.get(module)
        python, subject = self.stack.python, self.revision.name
        if not (is_missed or known) or known in (subject, *request.absent, *self.present, *found.versions):
            return request, found
        wheels = {
            file.name: declarations_of(self.cache, self.build(file, python))
            for file in found.files
            if file.is_wheel or file.build
        }
        if any(module in one.modules for one in (declared, *wheels.values())):
            return request, found
        direct = {parsed(text).name for text in request.declared}
        for_tests = tuple(
            f"{text}; extra == 'tests-of-the-project'"
            for text in (without_marker(need) for need in applying(self.constraints.optional, python))
        )
        declared = msgspec.structs.replace(
            declared, requires=(*declared.requires, *for_tests), extras=(*declared.extras, "tests-of-the-project")
        )
        holders = {subject: declared} | {name: one for name, one in wheels.items() if name in direct and is_missed}
        offer = IndexOffer(self.cache, request)
        options = list(
            suppliers(self.matrix, module, python, holders, subject, offer.modules_in if is_missed else None)
        )
        if tuple(map(int, python.split("."))) <= LAST_PYTHON_WITH_IMPLIED:
            options += [[name] for name, rule in self._rules.items() if rule.implied and module in rule.modules]
        attempts = [replace(request, declared=[*request.declared, *needs]) for needs in options]
        attempts += (
            [replace(request, demanded=[*request.demanded, known])]
            if known and module in (*self.constraints.imports, *self.revision.imports)
            else []
        )
        for attempt in attempts:
            try:
                return attempt, self._resolve(replace(attempt, preferred={**attempt.preferred, **found.versions}))
            except Unsuitable as failure:
                # Tests import much that only some of them need.
                if attempt is attempts[-1] and not (self.lenient or self.constraints.optional):
                    raise
                self.notes += [f"what holds {module} cannot be installed: {failure}"] if attempt is attempts[-1] else []
        return request, found

    def _conda_packages(self, pins: Mapping[str, str]) -> tuple[Artifact, ...]:
        if not pins:
            return ()
        if self.stack.pypi or self.stack.preload:
            raise Unsuitable(f"the stack {self.stack.name} cannot take another {', '.join(pins)}")
        rules = [self._rules[name] for name in pins]
        solved: Sequence[Artifact] | str = ""
        for choice in range(max(len(rule.builds) for rule in rules) or 1):
            builds = [(rule.builds or ["*"])[: choice + 1][-1] for rule in rules]
            specs = [
                f"python {self.stack.python}.* *_cp*",
                *(
                    f"{rule.conda} =={pin} {build}"
                    for rule, pin, build in zip(rules, pins.values(), builds, strict=True)
                ),
            ]
            solved = conda.remembered_solution(self.cache, specs)
            if not isinstance(solved, str):
                return tuple(solved)
        raise Unsuitable(
            f"conda-forge cannot install {', '.join(map(' '.join, pins.items()))} on Python {self.stack.python}"
        )
