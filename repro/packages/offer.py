"""What a resolution may choose from: the releases that were out on a date and suit a Python, and what each needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import msgspec
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from repro.model.artifacts import Artifact, Release, admits_python
from repro.model.constraints import admits, exact_version, parsed
from repro.packages import conda, index
from repro.packages.cache import Cache
from repro.packages.declarations import Declarations, declarations_of, without_marker
from repro.packages.rules import NO_RULE, Rule
from repro.support.errors import UnknownPackage
from repro.support.single_flight import SingleFlight


@dataclass(frozen=True, kw_only=True)
class Request:
    python: str
    date: str = ""
    """The last day whose releases count. Empty for today."""
    must_be_dated: bool = False
    """If the index gives no dates, the newest releases will not do."""
    declared: Sequence[str] = ()
    """Requirements that give way to `demanded` ones, if the two cannot both be met."""
    demanded: Sequence[str] = ()
    absent: Sequence[str] = ()
    """Packages that are left out whoever needs them: the subject, which is there already, and hidden ones."""
    present: Mapping[str, str] = field(default_factory=dict)
    """Versions that are there with all that they need. They stay wherever the requirements allow."""
    preferred: Mapping[str, str] = field(default_factory=dict)
    undeclared: Sequence[str] = ()
    """Packages whose declarations are not read, and whose sdists are not built."""
    closed: Sequence[str] = ()
    """Packages that are installed without what they declare."""
    rules: Mapping[str, Rule] = field(default_factory=dict)
    forced: Sequence[str] = ()
    """Packages for which the dependencies' requirements give way to `demanded` ones too."""
    lenient: bool = False
    """For a second try: yanked releases, old sdists and a CPU build of another patch release count."""
    is_live: bool = False
    """The index is asked now, and no kept listing stands in for it."""
    prereleases: bool = False


@dataclass(frozen=True)
class Candidate:
    release: Release
    file: Artifact | None
    """None for a conda build."""


class IndexOffer:
    def __init__(self, cache: Cache, request: Request) -> None:
        self._cache, self.request = cache, request
        self._candidates: SingleFlight[str, dict[str, Candidate]] = SingleFlight()
        self.built: dict[Artifact, Artifact] = {}
        """The wheels of sdists. Until its wheel is here, an sdist seems to need nothing."""

    def versions(self, name: str) -> list[str]:
        present = self.request.present.get(name)
        return list(dict.fromkeys([*self.offered(name), *([present] if present else [])]))

    def requirements(self, name: str, version: str) -> list[str]:
        candidate, rule = self.candidate(name, version), self._rule(name)
        if candidate is None or name in (*self.request.undeclared, *self.request.closed):
            return []
        needs = [parsed(text) for text in self._declarations(candidate).requires]
        needs += [
            parsed(text) for releases, texts in rule.adds.items() if version in SpecifierSet(releases) for text in texts
        ]
        if candidate.file is None:
            needs = [need for need in needs if not any(fnmatchcase(need.name, drop) for drop in rule.drops)]
        # uv would download what a URL names.
        lines = (
            (self._adjusted(need, need.name in self.request.forced, candidate.file is None), need.marker)
            for need in needs
            if not need.url
        )
        return [f"{line}; {marker}" if marker else line for line, marker in lines if line]

    def needs_another_python(self, name: str, version: str) -> bool:
        candidate = self.candidate(name, version)
        if candidate is None or candidate.file is None:
            return False
        return not admits_python(self._declarations(candidate).requires_python, self.request.python)

    def roots(self) -> list[str]:
        declared = (self._adjusted(parsed(text), overridden=True) for text in self.request.declared)
        demanded = (text for text in self.request.demanded if parsed(text).name not in self.request.absent)
        return [*filter(None, declared), *demanded]

    def candidate(self, name: str, version: str) -> Candidate | None:
        """None if that version is present."""
        present = self.request.present.get(name)
        return None if present and Version(present) == Version(version) else self.candidates(name)[version]

    def offered(self, name: str) -> dict[str, Candidate]:
        """Those that were out by the date. A CPU build may be newer, if there is no older one."""
        request, every = self.request, self.candidates(name)
        out = {version: one for version, one in every.items() if not request.date or one.release.date <= request.date}
        named = [need for need in map(parsed, [*request.declared, *request.demanded]) if need.name == name]
        if not out and self._rule(name).conda:
            return dict([*every.items()][:1])
        if request.lenient:
            return out
        # Where later releases have wheels for other Pythons, an sdist from before them is no way out.
        compiled = [
            Version(release.version)
            for release in self.releases(name)
            if release.has_linux_wheels and release.date <= (request.date or "9")
        ]
        usual = {
            version: one
            for version, one in out.items()
            if not one.release.yanked
            and (one.file is None or one.file.is_wheel or not compiled or Version(version) > compiled[-1])
        }
        if all(any(admits(need, version) for version in usual) for need in named):
            return usual
        return usual | {
            version: one for version, one in out.items() if one.release.yanked and one.file and one.file.is_wheel
        }

    def candidates(self, name: str) -> dict[str, Candidate]:
        """Of any date, oldest first."""
        return self._candidates.get(
            name, lambda: self._conda_builds(name) if self._rule(name).conda else self._files(name)
        )

    def modules_in(self, requirement: str) -> list[str]:
        """Those of the newest wheel that meets it. An sdist is not built just to look."""
        need = parsed(requirement)
        files = (one.file for version, one in self.offered(need.name).items() if admits(need, version))
        wheels = [file for file in files if file and file.is_wheel]
        return list(declarations_of(self._cache, wheels[-1]).modules) if wheels else []

    def _declarations(self, candidate: Candidate) -> Declarations:
        file = candidate.file or next((file for file in candidate.release.files if file.is_wheel), None)
        wheel = file if file is None or file.is_wheel else self.built.get(file)
        return declarations_of(self._cache, wheel) if wheel else Declarations()

    def _files(self, name: str) -> dict[str, Candidate]:
        found = {}
        for release in self.releases(name):
            if file := release.file_for(self.request.python):
                is_built = not file.is_wheel and name not in self.request.undeclared
                found[release.version] = Candidate(
                    release, msgspec.structs.replace(file, build=True) if is_built else file
                )
        return found

    def _conda_builds(self, name: str) -> dict[str, Candidate]:
        """Each counts from the day of its minor version, so that few builds serve many dates."""
        rule = self._rule(name)
        built = conda.versions_by_python(self._cache, f"{rule.conda} * {(rule.builds or ['*'])[-1]}")
        releases = [release for release in self.releases(name) if not Version(release.version).is_prerelease]
        first_days = {Version(release.version).release[:2]: release.date for release in reversed(releases)}
        return {
            release.version: Candidate(
                msgspec.structs.replace(release, date=first_days[Version(release.version).release[:2]]), None
            )
            for release in releases
            if release.version in built.get(self.request.python, ())
        }

    def releases(self, name: str) -> list[Release]:
        try:
            return index.releases(name) if self.request.is_live else index.recent_releases(self._cache, name)
        except UnknownPackage:
            return []

    def _adjusted(self, need: Requirement, overridden: bool, from_conda: bool = False) -> str:
        """The requirement as the solver gets it, without its marker. Empty if it is left out."""
        request, rule = self.request, self._rule(need.name)
        if need.name in request.absent:
            return ""
        if rule.replaced_by:
            return rule.replaced_by
        demands = [demand for demand in map(parsed, request.demanded) if demand.name == need.name]
        if overridden and demands:
            versions = [*self.candidates(need.name), request.present.get(need.name)]
            if need.url or not any(all(admits(one, version) for one in (need, *demands)) for version in versions):
                return without_marker(need, "")
        pinned = exact_version(need)
        if rule.conda and pinned and (from_conda or request.lenient) and pinned not in self.candidates(need.name):
            # conda-forge skips some patch releases.
            return without_marker(need, "=={}.{}.*".format(*Version(pinned).release, 0))
        return without_marker(need)

    def _rule(self, name: str) -> Rule:
        return self.request.rules.get(name, NO_RULE)
