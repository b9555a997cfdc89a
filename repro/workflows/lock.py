"""Writes the locks: every file of every stack and subject by name, version and hash."""

import re
from collections.abc import Sequence

import msgspec
from packaging.version import Version

from repro.catalogue.cases import Catalogue
from repro.catalogue.environment_locks import EnvironmentLocks
from repro.catalogue.matrix import Matrix, StackLock, SubjectLock
from repro.model.artifacts import Release
from repro.model.stack import Stack
from repro.packages import archives, conda, index
from repro.packages.cache import Cache
from repro.packages.declarations import applying, without_marker
from repro.packages.offer import Request
from repro.packages.resolve import resolve
from repro.planning import selection
from repro.planning.environments import Planner
from repro.planning.memory import LockedResolutions
from repro.running.runner import Runner
from repro.support import files, progress
from repro.support.errors import HarnessError, Unsuitable, UsageError, near_matches
from repro.support.parallel import in_parallel


def relock(runner: Runner, names: Sequence[str] = (), everything: bool = False) -> list[str]:
    """Lock the named stacks and subjects, or else the stale ones. Returns those that were written."""
    matrix, cache = runner.catalogue.matrix, runner.cache
    subjects = [name for name in matrix.subjects if matrix.is_layered(name)]
    known = [*matrix.specs, *subjects]
    for name in set(names) - set(known):
        raise UsageError(f"{matrix.path} has no stack or subject {name}.{near_matches(name, known)}")
    chosen = list(names) or [name for name in known if everything or _is_stale(matrix, name)]

    def lock(name: str) -> None:
        progress.step(f"locking {name}")
        if name in matrix.specs:
            files.write(matrix.lock_path("stacks", name), files.to_json(_lock_stack(runner, name)))
        else:
            files.write(matrix.lock_path("subjects", name), files.to_json(_lock_subject(matrix, cache, name)))

    # A stack's sdists are built on a bare Python, so those come first.
    bare = [name for name in chosen if name in matrix.bare_stacks.values()]
    for group in (bare, [name for name in chosen if name not in bare]):
        in_parallel(lock, group, width=4)
    return [
        *chosen,
        *(["environments"] if _lock_environments(runner, [*names, *(known if everything else [])]) else []),
    ]


def _is_stale(matrix: Matrix, name: str) -> bool:
    if name in matrix.specs:
        return matrix.stack_lock(name) is None
    lock = matrix.subject_lock(name)
    return lock is None or not lock.on_index


def _lock_stack(runner: Runner, name: str) -> StackLock:
    spec, cache = runner.catalogue.matrix.specs[name], runner.cache
    from_conda = conda.solve(cache, [f"python={spec.python}", *spec.conda])
    if isinstance(from_conda, str):
        raise UsageError(f"stacks.{name}: conda-forge cannot meet it: {from_conda[:400]}. Change it in matrix.toml.")
    # What conda-forge brings was built together, so PyPI's copy must not shadow it.
    brought = Stack(name, spec.python, tuple(from_conda), pypi_names=runner.catalogue.matrix.pypi_names).versions
    wanted = [without_marker(need) for need in applying(spec.packages, spec.python)]
    request = Request(python=spec.python, date=spec.date, demanded=wanted, absent=list(brought))
    try:
        found = resolve(cache, request, runner.builder.wheel).files if wanted else ()
    except Unsuitable as error:
        raise UsageError(f"stacks.{name}: {error}. Change it in matrix.toml.") from error
    for file in found:
        if not runner.builder.wheel(file, spec.python).file.endswith("-any.whl") and file.build:
            raise UsageError(
                f"stacks.{name}: {file.name} {file.version} has C code and no wheel. "
                "Pin a version that has one, or name it in a case's needs."
            )
    from_pypi = tuple(msgspec.structs.replace(file, build=False) for file in found)
    return StackLock(schema=files.SCHEMA, inputs=spec.inputs, conda=tuple(from_conda), pypi=from_pypi)


def _lock_environments(runner: Runner, renewed: Sequence[str]) -> bool:
    """Plans the full matrix, and keeps each resolution that this takes."""
    catalogue = Catalogue(runner.catalogue.root)
    locks = EnvironmentLocks(
        catalogue.matrix.folder, lambda key: not any(name in re.split(r" |==", key)[:2] for name in renewed)
    )
    planner = Planner(catalogue.matrix, runner.cache, runner.builder.wheel, LockedResolutions(locks))
    for cell in selection.plan(catalogue, full=True, planner=planner):
        if cell.environment.refusal and cell.environment.refusal.verdict == "error":
            raise HarnessError(cell.environment.refusal.detail)
    return locks.save()


def _lock_subject(matrix: Matrix, cache: Cache, name: str) -> SubjectLock:
    offered = {Version(release.version): release for release in index.releases(name)}
    pythons, locked = matrix.pythons if matrix.subjects[name].stacks else list(matrix.bare_stacks), []
    for version in matrix.subjects[name].releases:
        if Version(version) not in offered:
            close = near_matches(version, list(map(str, offered)))
            raise UsageError(f"{matrix.path}: subjects.{name}: the index has no release {version}.{close}")
        release = offered[Version(version)]
        chosen = dict.fromkeys(filter(None, map(release.file_for, pythons)))
        locked.append(Release(version, release.date, tuple(archives.with_hash(cache, file) for file in chosen)))
    final = [release.version for version, release in offered.items() if not version.is_prerelease]
    return SubjectLock(schema=files.SCHEMA, pythons=pythons, releases=locked, on_index=final)
