"""Writes the locks: every file of every stack and subject by name, version and hash."""

from collections.abc import Sequence

from packaging.utils import canonicalize_name
from packaging.version import Version

from repro.catalogue.matrix import Matrix, StackLock, SubjectLock
from repro.model.artifacts import Release
from repro.packages import archives, conda, index, resolve
from repro.packages.cache import Cache
from repro.support import files, progress
from repro.support.errors import UsageError, near_matches
from repro.support.parallel import in_parallel


def relock(matrix: Matrix, cache: Cache, names: Sequence[str] = (), everything: bool = False) -> list[str]:
    """Lock the named stacks and subjects, or else the stale ones. Returns those that were written."""
    subjects = [name for name in matrix.subjects if matrix.is_layered(name)]
    known = [*matrix.specs, *subjects]
    for name in set(names) - set(known):
        raise UsageError(f"{matrix.path} has no stack or subject {name}.{near_matches(name, known)}")
    chosen = list(names) or [
        name
        for name in known
        if everything or (matrix.stack_lock(name) if name in matrix.specs else matrix.subject_lock(name)) is None
    ]

    def lock(name: str) -> None:
        progress.say(f"locking {name}")
        if name in matrix.specs:
            files.write(matrix.lock_path("stacks", name), files.to_json(_lock_stack(matrix, cache, name)))
        else:
            files.write(matrix.lock_path("subjects", name), files.to_json(_lock_subject(matrix, cache, name)))

    in_parallel(lock, chosen, width=4)
    return chosen


def unlisted_releases(matrix: Matrix) -> dict[str, list[str]]:
    """For each library under test, the final releases that are on the index but not in the matrix."""
    found = {}
    for name, subject in matrix.subjects.items():
        if subject.stacks and subject.releases:
            listed = set(map(Version, subject.releases))
            offered = [Version(release.version) for release in index.releases(name)]
            final = [version for version in offered if not version.is_prerelease and version not in listed]
            found[name] = [str(version) for version in final if version >= Version(subject.since)]
    return {name: versions for name, versions in found.items() if versions}


def _lock_stack(matrix: Matrix, cache: Cache, name: str) -> StackLock:
    spec = matrix.specs[name]
    from_conda = conda.solve(cache, [f"python={spec.python}", *spec.conda])
    pins = resolve.resolve(cache, spec.packages, spec.python, spec.date) if spec.packages else {}
    # What conda-forge brings was built together, so PyPI's copy must not shadow it.
    brought = {canonicalize_name(package.name) for package in from_conda if "py" in package.file.rpartition("-")[2]}
    wanted = {package: version for package, version in pins.items() if package not in brought}
    from_pypi = resolve.files_for(cache, wanted, spec.python)
    return StackLock(schema=files.SCHEMA, inputs=spec.inputs, conda=tuple(from_conda), pypi=tuple(from_pypi))


def _lock_subject(matrix: Matrix, cache: Cache, name: str) -> SubjectLock:
    offered = {Version(release.version): release for release in index.releases(name)}
    locked = []
    for version in matrix.subjects[name].releases:
        if Version(version) not in offered:
            close = near_matches(version, list(map(str, offered)))
            raise UsageError(f"{matrix.path}: subjects.{name}: the index has no release {version}.{close}")
        release = offered[Version(version)]
        chosen = dict.fromkeys(filter(None, map(release.file_for, matrix.pythons)))
        locked.append(Release(version, release.date, tuple(archives.with_hash(cache, file) for file in chosen)))
    return SubjectLock(schema=files.SCHEMA, pythons=matrix.pythons, releases=locked)
