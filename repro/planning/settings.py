"""Where a case can run: the stacks and companions that suit a release or a source."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from packaging.requirements import Requirement

from repro.catalogue.cases import Case
from repro.catalogue.matrix import Matrix
from repro.model.artifacts import Artifact, Release
from repro.model.cells import Setting
from repro.model.results import Subject
from repro.model.stack import Stack
from repro.sources.source import Source


def settings(
    matrix: Matrix, case: Case, target: Release | Source | None, companions: Mapping[str, str], stacks: Sequence[Stack]
) -> Iterator[Setting]:
    """One setting for each point on the case's axes. With no target, the stack brings the library."""
    layered = [axis for axis in case.declared.varies if matrix.is_layered(axis) and axis != case.library]
    brought = [axis for axis in case.declared.varies if not matrix.is_layered(axis)]
    versions = [_admitted(case, axis, matrix.subjects[axis].axis or matrix.subjects[axis].releases) for axis in layered]
    for point in product(*versions):
        axes = dict(zip(layered, point, strict=True))
        packages = _meeting_needs(matrix, case, {**companions, **axes})
        seen = set()
        for stack in stacks:
            values = tuple(stack.python if axis == "python" else stack.versions.get(axis) for axis in brought)
            if values not in seen and (setting := _setting(matrix, case, target, stack, packages, axes)):
                seen.add(values)
                yield setting


def companion_sets(matrix: Matrix, source: Source) -> list[dict[str, str]]:
    """The companions to try with a source, best first: its release's, or those of about its date."""
    spec = matrix.subjects.get(source.subject.name)
    if spec is None or not spec.companions:
        return [{}]
    if source.release:
        return [spec.companions_of(source.release)]

    def date(packages: dict[str, str]) -> str:
        return max((matrix.releases(name)[version].date for name, version in packages.items()), default="")

    sets = sorted((rule.packages for rule in spec.companions), key=date)
    out = [packages for packages in sets if date(packages) <= source.date]
    return out[::-1][:2] + sets[len(out) :][:1]


def companion_layers(matrix: Matrix, packages: Mapping[str, str], stack: Stack) -> list[Artifact] | None:
    found = [matrix.releases(name)[version].file_for(stack.python) for name, version in packages.items()]
    return None if None in found else [file for file in found if file]


def admits(need: Requirement, version: str | None) -> bool:
    return version is not None and need.specifier.contains(version, prereleases=True)


def _admitted(case: Case, name: str, versions: Sequence[str]) -> list[str]:
    return [version for version in versions if all(admits(need, version) for need in case.needs if need.name == name)]


def _meeting_needs(matrix: Matrix, case: Case, packages: dict[str, str]) -> dict[str, str]:
    """Replace each companion that the case cannot use with the newest that it can."""
    for need in case.needs[1:]:
        if matrix.is_layered(need.name) and not admits(need, packages.get(need.name)):
            for version in _admitted(case, need.name, matrix.subjects[need.name].releases)[-1:]:
                packages[need.name] = version
    return packages


def _setting(
    matrix: Matrix,
    case: Case,
    target: Release | Source | None,
    stack: Stack,
    packages: dict[str, str],
    axes: dict[str, str],
) -> Setting | None:
    versions = stack.versions | packages
    if not all(admits(need, versions.get(need.name)) for need in case.needs[0 if target is None else 1 :]):
        return None
    companions = companion_layers(matrix, packages, stack)
    if companions is None:
        return None
    if target is None:
        return Setting(stack, Subject("release", case.library, versions[case.library]), tuple(companions), axes=axes)
    if isinstance(target, Source):
        return Setting(stack, target.subject, (target.artifact, *companions), axes=axes)
    file = target.file_for(stack.python)
    subject = Subject("release", case.library, target.version)
    return Setting(stack, subject, (file, *companions), axes=axes) if file else None
