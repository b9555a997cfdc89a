"""Where resolutions are kept: in the catalogue's locks for the matrix, and in the cache for all else."""

import time
import zlib
from functools import cache
from pathlib import Path
from typing import Protocol

from repro.catalogue.environment_locks import EnvironmentLocks, Resolved
from repro.packages import conda, index
from repro.packages.cache import Cache, digest
from repro.packages.resolve import today
from repro.planning.resolution import Resolver
from repro.support.single_flight import SingleFlight


class Memory(Protocol):
    def resolved(self, resolver: Resolver) -> Resolved: ...


class LockedResolutions:
    def __init__(self, locks: EnvironmentLocks) -> None:
        self._locks = locks

    def resolved(self, resolver: Resolver) -> Resolved:
        revision, stack, constraints = resolver.revision, resolver.stack, resolver.constraints
        laid = {name: pin for name, pin in resolver.present.items() if stack.versions.get(name) != pin}
        words = [stack.name, f"{revision.name}=={revision.release}", *constraints.needs]
        words += [f"{name}=={pin}" for name, pin in (laid | constraints.axes).items()]
        words += [f"without {name}" for name in constraints.hides]
        return self._locks.get(" ".join([*words, "(lenient)"] if resolver.lenient else words), resolver.resolved)


class CachedResolutions:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._running: SingleFlight[str, Resolved] = SingleFlight()

    def resolved(self, resolver: Resolver) -> Resolved:
        key = _key(resolver)
        return self._running.get(key, lambda: self._recalled(key, resolver))

    def _recalled(self, key: str, resolver: Resolver) -> Resolved:
        """What was out on a past day does not change. A failure may be gone with the next upload."""
        if resolver.constraints.day >= today():
            return resolver.resolved()
        for_now = (key, time.time() // index.LISTING_SECONDS)
        if kept := self._cache.recall(key, Resolved) or self._cache.recall(for_now, Resolved):
            return kept
        found = resolver.resolved()
        # A build may fail on one backend only.
        if not found.was_costly:
            is_settled = not found.failure and "" < resolver.date < today()
            self._cache.keep(key if is_settled else for_now, found)
        return found


@cache
def _own_rules() -> str:
    """A newer rl-repro may resolve otherwise."""
    sources = sorted([*Path(__file__).parent.glob("*.py"), *Path(index.__file__).parent.glob("*.py")])
    return digest([zlib.crc32(source.read_bytes()) for source in sources])


def _key(resolver: Resolver) -> str:
    revision, stack, matrix = resolver.revision, resolver.stack, resolver.matrix
    knowledge = (_own_rules(), index.index_url(), conda.channel(), matrix.rules, matrix.known_modules)
    subject = (resolver.library.sha256 if resolver.library else revision.subject, revision.date, revision.imports)
    return digest(
        (knowledge, subject, resolver.constraints, stack.python, stack.date, resolver.present, resolver.lenient)
    )
