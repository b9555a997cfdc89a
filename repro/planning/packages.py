"""Lays the packages under test over a stack, with what they need and the stack lacks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from email.parser import BytesHeaderParser
from pathlib import Path

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from repro.catalogue.matrix import Matrix
from repro.model.artifacts import Artifact, Release, module_name
from repro.model.cells import Setting
from repro.model.results import Subject
from repro.model.stack import Stack
from repro.packages import archives, index, resolve
from repro.packages.cache import Cache, digest
from repro.packages.unpack import metadata_files
from repro.planning import stacks
from repro.planning.settings import admits
from repro.planning.wishes import Wishes
from repro.support import progress
from repro.support.errors import HarnessError, UsageError, near_matches
from repro.support.single_flight import SingleFlight


class Outfitter:
    def __init__(self, matrix: Matrix, cache: Cache, wishes: Wishes) -> None:
        self.matrix, self.wishes, self._cache = matrix, wishes, cache
        self._listings: SingleFlight[str, list[Release]] = SingleFlight()
        self._frozen: SingleFlight[Stack, dict[str, Artifact]] = SingleFlight()
        self._locked_names = {package.name for name in matrix.specs for package in matrix.stack(name).pypi}

    def releases(self, need: Requirement) -> list[Release]:
        """Those that the requirement admits, oldest first."""
        listed = self._listings.get(need.name, lambda: self._listed(need.name))
        chosen = set(need.specifier.filter(release.version for release in listed))
        if not chosen:
            offered = f"It has {listed[0].version} to {listed[-1].version}." if listed else "It has no files."
            raise UsageError(f"No release on the index meets {need}. {offered}")
        return [release for release in listed if release.version in chosen]

    def file(self, release: Release, stack: Stack) -> Artifact | None:
        found = release.file_for(stack.python)
        return archives.with_hash(self._cache, found) if found else None

    def setting(
        self,
        stack: Stack,
        subject: Subject,
        tested: Sequence[Artifact],
        date: str,
        companions: Mapping[str, str] | None = None,
        axes: Mapping[str, str] | None = None,
    ) -> Setting:
        """`date` is the period whose dependencies are wanted."""
        layers = {artifact.name: artifact for artifact in tested}
        defaults = dict(companions or self._companions(tested))
        for need in self.wishes.packages:
            if need.name not in layers and not admits(need, (stack.versions | defaults).get(need.name)):
                layers[need.name] = self._newest(need, stack)
        frozen = self._frozen.get(stack, lambda: self._frozen_files(stack))
        for name in stacks.libraries_involved(self.matrix, self.wishes, []):
            if self.matrix.is_layered(name) and name not in {*layers, *defaults, *frozen}:
                layers[name] = self._newest(Requirement(name), stack)
        asked = list(layers.values())
        layers = layers | {name: file for name, file in frozen.items() if name not in layers}
        for name, version in (self._companions(list(layers.values())) | defaults).items():
            if name not in layers:
                layers[name] = self._newest(Requirement(f"{name}=={version}"), stack)
        dependencies = self._dependencies(stack, asked, layers, date)
        # Frozen packages and dependencies are only laid: a failure in them is not the subject's import.
        background = [
            file for name, file in frozen.items() if layers[name] is file and name not in self.matrix.subjects
        ]
        foreground = tuple(file for file in layers.values() if file not in background)
        return Setting(stack, subject, foreground, (*background, *dependencies), dict(axes or {}), self.wishes.hides)

    def _listed(self, name: str) -> list[Release]:
        try:
            return index.recent_releases(self._cache, name)
        except index.UnknownPackage as error:
            close = near_matches(name, sorted({"python", *self.matrix.subjects, *self._locked_names}))
            raise UsageError(f"{error}{close or ' Check its name.'}") from error

    def _newest(self, need: Requirement, stack: Stack) -> Artifact:
        locked = self.matrix.releases(need.name).values() if self.matrix.is_layered(need.name) else []
        pinned = [release for release in locked if need.specifier == f"=={release.version}"]
        for release in reversed(pinned or self.releases(need)):
            if file := self.file(release, stack):
                return file
        raise UsageError(f"{need} has no wheel for Python {stack.python}. Choose another version or --python.")

    def _companions(self, layers: Sequence[Artifact]) -> dict[str, str]:
        known = [file for file in layers if file.name in self.matrix.subjects and file.file != archives.SNAPSHOT]
        sets = (self.matrix.subjects[file.name].companions_of(file.version) for file in known)
        return {name: version for packages in sets for name, version in packages.items()}

    def _frozen_files(self, stack: Stack) -> dict[str, Artifact]:
        found = {}
        for name, version in self.wishes.frozen.items():
            if name not in stack.versions or Version(stack.versions[name]) != Version(version):
                try:
                    found[name] = self._newest(Requirement(f"{name}=={version}"), stack)
                except UsageError as error:
                    progress.say(f"{name}=={version} is left out: {error}")
        return found

    def _dependencies(
        self, stack: Stack, asked: Sequence[Artifact], layers: Mapping[str, Artifact], date: str
    ) -> list[Artifact]:
        unknown = [file for file in asked if not self._is_at_home(file, stack)]
        needs = [need for file in unknown for need in _declared_needs(archives.fetch(self._cache, file), stack)]
        # What the script imports is added only if one of our stacks locks it: a typing error installs nothing.
        needs += [Requirement(name) for name in sorted(self._locked_names) if module_name(name) in self.wishes.imports]
        settled = {*layers, *map(canonicalize_name, self.wishes.hides)}
        lacking = [
            need for need in needs if need.name not in settled and not admits(need, stack.versions.get(need.name))
        ]
        if not lacking:
            return []
        laid = {name: file.version for name, file in layers.items() if file.file != archives.SNAPSHOT}
        fixed = {package.name: package.version for package in stack.pypi} | laid
        wanted = [
            f"{need.name}{'[' + ','.join(sorted(need.extras)) + ']' if need.extras else ''}{need.specifier}"
            for need in lacking
        ]

        def choose(folder: Path) -> None:
            progress.say(f"resolving what {asked[0].name + ' ' + asked[0].version if asked else 'the script'} needs")
            pins = self._resolved(wanted, stack.python, date, fixed)
            new = {name: pin for name, pin in pins.items() if name not in layers and pin != stack.versions.get(name)}
            (folder / "files.json").write_bytes(msgspec.json.encode(resolve.files_for(self._cache, new, stack.python)))

        key = digest((wanted, stack.python, date, fixed, sorted(layers), index.index_url()))
        chosen = self._cache.folder("listings", f"needs-{key}", choose) / "files.json"
        return msgspec.json.decode(chosen.read_bytes(), type=list[Artifact])

    def _is_at_home(self, file: Artifact, stack: Stack) -> bool:
        if file.name in self.matrix.subjects and not self.matrix.is_layered(file.name):
            return stacks.same_minor(stack.versions.get(file.name), file.version)
        return stacks.is_made_for(self.matrix, stack, file.name)

    def _resolved(self, wanted: list[str], python: str, date: str, fixed: dict[str, str]) -> dict[str, str]:
        """Of the release's period and beside the stack's own packages, as far as that is possible."""
        for period, keep in (date, fixed), ("", fixed), ("", {}):
            with suppress(HarnessError):
                return resolve.resolve(self._cache, wanted, python, period, keep, wheels_only=True)
        return resolve.resolve(self._cache, wanted, python)


def _declared_needs(archive: Path, stack: Stack) -> Iterator[Requirement]:
    environment = {
        "python_version": stack.python,
        "python_full_version": stack.versions["python"],
        "sys_platform": "linux",
        "platform_system": "Linux",
        "platform_machine": "x86_64",
        "os_name": "posix",
        "extra": "",
    }
    for line in _declared_lines(archive):
        # Old metadata has lines that today's rules reject.
        with suppress(InvalidRequirement):
            need = Requirement(line)
            need.name = canonicalize_name(need.name)
            if not need.url and (need.marker is None or need.marker.evaluate(environment)):
                yield need


def _declared_lines(archive: Path) -> Iterator[str]:
    for name, content in metadata_files(archive):
        if name.endswith("METADATA"):
            yield from map(str, BytesHeaderParser().parsebytes(content).get_all("Requires-Dist", []))
            continue
        section = ":"
        for line in filter(None, content.decode(errors="replace").splitlines()):
            if line.startswith("["):
                section = line.strip("[]")
            elif section.startswith(":"):
                yield f"{line}; {section[1:]}" if section[1:] else line
