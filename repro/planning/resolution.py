"""Resolves what a revision declares, with all that is asked of it, on one stack."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from packaging.utils import canonicalize_name

from repro.catalogue.environment_locks import Resolved
from repro.catalogue.matrix import Matrix
from repro.model.artifacts import Artifact, admits_python
from repro.model.constraints import Constraints, admits, exact_version, parsed
from repro.model.revision import Revision
from repro.model.stack import Stack
from repro.packages import conda
from repro.packages.cache import Cache
from repro.packages.declarations import Declarations, applying, declarations_of, without_marker
from repro.packages.offer import IndexOffer, Request
from repro.packages.resolve import Build, Resolution, first_day, resolve, today
from repro.planning.frozen import installable_pins
from repro.planning.stacks import bare_stacks, has_wheels_by
from repro.planning.suppliers import Holders, suppliers, test_tools
from repro.support import progress
from repro.support.errors import BuildFailed, NoFile, Unsuitable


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
    _notes: list[str] = field(default_factory=list)
    _has_built: bool = False

    @property
    def date(self) -> str:
        return self.constraints.day or (self.revision.date and max(self.revision.date, self.constraints.not_before))

    def resolved(self) -> Resolved:
        subject = self.revision.subject
        progress.step(f"resolving {subject.name} {subject.id[:12]} for Python {self.stack.python}")
        try:
            return self._resolved()
        except Unsuitable as failure:
            lacking = failure.package if isinstance(failure, NoFile) else ""
            was_costly = self._has_built or isinstance(failure, BuildFailed)
            return Resolved(failure=str(failure), lacking=lacking, was_costly=was_costly)

    def _resolved(self) -> Resolved:
        # What the flags rule out is known before anything is built.
        first_day(self.cache, self._request(()))
        constraints, declared = self.constraints, self._declarations()
        requirements = self._requirements(declared)
        request = self._request(self._stated(requirements))
        request = replace(request, declared=[*requirements, *request.declared])
        if constraints.runs_tests:
            tools = test_tools(Holders(self.revision.name, declared, {}, constraints.optional), self.stack.python)
            request = replace(request, declared=[*request.declared, *tools])
        found = self._resolve(request)
        for module in dict.fromkeys([*constraints.imports, *sorted(self.revision.imports), *constraints.supplied]):
            request, found = self._supplying(module, request, found, declared)
        while self.library and (broken := self._broken_by(found, request)):
            present = {name: pin for name, pin in request.present.items() if name not in broken}
            request = replace(request, present=present, declared=[*request.declared, *broken])
            found = self._resolve(request)
        named = {parsed(text).name for text in IndexOffer(self.cache, request).roots()}
        named -= {parsed(text).name for text in constraints.frozen}
        if found.from_conda and (self.stack.pypi or self.stack.preload):
            raise Unsuitable(f"the stack {self.stack.name} cannot take another {', '.join(found.from_conda)}")
        builds = [(request.rules[name], pin) for name, pin in found.from_conda.items()]
        return Resolved(
            files=found.files,
            conda=conda.with_builds(self.cache, self.stack.python, builds) if builds else (),
            from_conda=found.from_conda,
            asked_for=tuple(sorted({*named, *found.from_conda})),
            notes=tuple(dict.fromkeys(self._notes)),
        )

    def _broken_by(self, found: Resolution, request: Request) -> list[str]:
        """The stack's packages that do not admit what is laid over it. They are replaced too, as pip would."""
        replaced = {name: pin for name, pin in found.versions.items() if name in self.stack.versions}
        kept = request.present.keys() - replaced.keys() - self.matrix.subjects.keys()

        def is_broken(wheel: Artifact) -> bool:
            needs = map(parsed, declarations_of(self.cache, wheel).requirements(wheel.name, request.python))
            return any(need.name in replaced and not admits(need, replaced[need.name]) for need in needs)

        return [
            one.name for one in self.stack.pypi if replaced and one.name in kept and one.is_wheel and is_broken(one)
        ]

    def _request(self, stated: Sequence[str]) -> Request:
        """All but the revision's own requirements."""
        constraints, python, subject = self.constraints, self.stack.python, self.revision.name
        rules = {name: rule for name, rule in self.matrix.rules.items() if not (rule.conda and constraints.cuda)}
        is_from_conda = subject in rules and rules[subject].conda and self.revision.subject.kind == "release"
        exact = constraints.axes | ({subject: self.revision.subject.id} if is_from_conda else {})
        flags = [without_marker(need) for need in applying(constraints.flags, python) if need.name != subject]
        flags += [f"{name}=={version}" for name, version in exact.items()]
        needs = applying([*constraints.needs, *filter(None, [constraints.home])], python)
        request = Request(
            python=python,
            date=self.date,
            must_be_dated=self.library is not None and self.date < today(),
            declared=[without_marker(need) for need in needs if need.name != subject],
            demanded=flags,
            absent=[*constraints.hides, *([] if is_from_conda else [subject])],
            present=self.present,
            preferred=constraints.preferred,
            undeclared=[name for name in self.matrix.subjects if not self.matrix.uses_declared(name)],
            rules=rules,
            lenient=self.lenient,
            is_live=bool(constraints.day),
            prereleases=constraints.prereleases,
        )
        wanted = [*constraints.frozen, *stated]
        pins, notes = installable_pins(IndexOffer(self.cache, request), wanted, self.matrix.bare_stacks, self.build)
        self._notes += notes
        # A reporter's packages were installed together, whatever they declare.
        listed = {parsed(text).name for text in constraints.frozen}
        frozen = [name for text in pins if (name := parsed(text).name) in listed]
        if self.lenient:
            return replace(
                request, demanded=[*flags, *pins], forced=[parsed(text).name for text in (*flags, *pins)], closed=frozen
            )
        return replace(request, demanded=[*flags, *pins], forced=frozen)

    def _stated(self, requirements: Sequence[str]) -> list[str]:
        pins = {parsed(text).name: text for text in self.constraints.stated}
        if self.revision.release != self.constraints.stated_with:
            for need in map(parsed, requirements):
                if need.name in pins and not admits(need, exact_version(parsed(pins[need.name]))):
                    del pins[need.name]
            pins = {} if self.lenient else pins
        return [
            text for name, text in pins.items() if name not in {parsed(one).name for one in self.constraints.frozen}
        ]

    def _declarations(self) -> Declarations:
        if self.library is None:
            return Declarations()
        self._has_built = self.library.build
        declared = declarations_of(self.cache, self.build(self.library, self.stack.python))
        if not admits_python(declared.requires_python, self.stack.python) and not self.lenient:
            raise NoFile(self.revision.name, f"it needs Python {declared.requires_python}")
        return declared

    def _requirements(self, declared: Declarations) -> list[str]:
        """With the extras that a need or a flag names."""
        subject, python = self.revision.subject, self.stack.python
        asked = applying([*self.constraints.needs, *self.constraints.flags], python)
        extras = sorted(
            {canonicalize_name(extra) for need in asked if need.name == subject.name for extra in need.extras}
        )
        unknown = [extra for extra in extras if extra not in declared.extras and self.library]
        self._notes += [f"{subject.name} {subject.id[:12]} has no extra {extra}" for extra in unknown]
        return declared.requirements(subject.name, python, extras)

    def _resolve(self, request: Request) -> Resolution:
        """On the first day that will do: the revision's, one that a flag needs, or one with wheels for this Python."""
        roots = [
            need for need in map(parsed, (*request.declared, *request.demanded)) if need.name not in request.absent
        ]
        if all(admits(need, request.present.get(need.name)) and not need.extras and not need.url for need in roots):
            return Resolution()
        day, later = first_day(self.cache, request), max(self.stack.date, has_wheels_by(request.python))
        if self.constraints.day:
            if day > request.date:
                raise Unsuitable(f"not all that it needs was out for Python {request.python} on {request.date}")
            return self._on_day(request, day)
        try:
            return self._on_day(request, day)
        except Unsuitable as failure:
            if not day or later <= day or isinstance(failure, BuildFailed):
                raise
        return self._on_day(request, later)

    def _on_day(self, request: Request, day: str) -> Resolution:
        """All that need not move on stays as it was on the revision's own day."""
        then: dict[str, str] = {}
        if day > request.date and self.library:
            pythons = [*(stack.python for stack in bare_stacks(self.matrix, self.revision)), request.python]
            plain = replace(
                request, python=next(filter(self.revision.offer.file_for, pythons)), demanded=(), present={}
            )
            with suppress(Unsuitable):
                # One requirement that had no file on that day must not move all the others.
                met = [
                    text
                    for text in plain.declared
                    if first_day(self.cache, replace(plain, declared=[text])) == plain.date
                ]
                then = resolve(self.cache, replace(plain, declared=met), self.build).versions if met else {}
        preferred = {name: pin for name, pin in then.items() if name not in self.present} | {**request.preferred}
        return resolve(self.cache, replace(request, date=day, preferred=preferred), self.build)

    def _supplying(
        self, module: str, request: Request, found: Resolution, declared: Declarations
    ) -> tuple[Request, Resolution]:
        """With what holds the module, if that is not there yet and is no guess."""
        constraints, python, subject = self.constraints, self.stack.python, self.revision.name
        is_missed = module in constraints.supplied or constraints.runs_tests
        known, offer = self.matrix.known_modules.get(module), IndexOffer(self.cache, request)
        if not (is_missed or known) or known in (subject, *request.absent, *self.present, *found.versions):
            return request, found
        wheels = [self.build(file, python) for file in found.files if file.is_wheel or file.build]
        installed = {wheel.name: declarations_of(self.cache, wheel) for wheel in wheels}
        if any(module in one.modules for one in (declared, *installed.values())):
            return request, found
        direct = {name: installed[name] for text in request.declared if (name := parsed(text).name) in installed}
        holders = Holders(subject, declared, direct if is_missed else {}, constraints.optional)
        options = list(suppliers(self.matrix, offer, module, holders, looks_inside=is_missed))
        if constraints.runs_tests:
            options = self._for_tests(offer, options)
        attempts = [replace(request, declared=[*request.declared, *needs]) for needs in options]
        imports = constraints.supplied if constraints.runs_tests else constraints.imports
        if known and module in (*imports, *self.revision.imports):
            attempts.append(replace(request, demanded=[*request.demanded, known]))
        failure = None
        for attempt in attempts:
            try:
                return attempt, self._resolve(replace(attempt, preferred={**attempt.preferred, **found.versions}))
            except Unsuitable as error:
                failure = error
        # Another Python may do. But tests import much that only some of them need.
        is_worth_another = not constraints.runs_tests or (
            module in constraints.supplied and not isinstance(failure, BuildFailed)
        )
        if failure and is_worth_another and not self.lenient:
            raise failure
        self._notes += [f"what holds {module} cannot be installed: {failure}"] if failure else []
        return request, found

    def _for_tests(self, offer: IndexOffer, options: list[list[str]]) -> list[list[str]]:
        """With ways out where a test dependency cannot be had as it is declared. Both sides get the same."""
        options = [self._still_offered(offer, needs) for needs in options]
        for need in map(parsed, options[-1] if options else ()):
            if need.extras:
                # The solver would go back years, to a release whose extras it can install. Better to add them later.
                newest = [f"{need.name}>={one}" for one in need.specifier.filter(offer.offered(need.name))][-1:]
                options = [*([*needs, *newest] for needs in options), [f"{need.name}{need.specifier}"]]
            options += [[need.name]] if self.lenient else []
        return options

    def _still_offered(self, offer: IndexOffer, needs: list[str]) -> list[str]:
        """Some projects delete old releases. Pins that belong together, such as jax's and jaxlib's, go together."""
        for need in map(parsed, needs):
            versions = [release.version for release in offer.releases(need.name)]
            if versions and not any(admits(need, version) for version in versions):
                self._notes.append(f"the index no longer has {need}, so the tests get the nearest release")
                return [without_marker(parsed(text), "") for text in needs]
        return needs
