"""The package index: which releases exist, and where their files are."""

import os
import time

import msgspec

from repro.model.artifacts import Artifact, Release
from repro.packages.cache import Cache
from repro.support.errors import HarnessError
from repro.support.single_flight import SingleFlight
lazy from repro.packages import remote

LISTING_SECONDS = 3600
_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
_recent: SingleFlight[tuple[str, str], list[Release]] = SingleFlight()
_live: SingleFlight[tuple[str, str], list[Release]] = SingleFlight()


class _Listing(msgspec.Struct):
    time: float
    releases: list[Release]


def index_url() -> str:
    return next(filter(None, map(os.environ.get, _INDEX_VARIABLES)), "https://pypi.org/simple/")


def releases(name: str) -> list[Release]:
    """As the index has them in this run, oldest first. Pre-releases and yanked ones are among them."""

    return _live.get((index_url(), name), lambda: remote.releases(index_url(), name))


def recent_releases(cache: Cache, name: str) -> list[Release]:
    """`releases`, kept for an hour, and for longer while the index cannot be reached."""

    def listed() -> list[Release]:
        key = ("releases", index_url(), name)
        kept = cache.recall(key, _Listing)
        if kept and time.time() - kept.time < LISTING_SECONDS:
            return kept.releases
        try:
            found = releases(name)
        except HarnessError:
            if kept is None:
                raise
            return kept.releases
        cache.keep(key, _Listing(time.time(), found))
        return found

    return _recent.get((index_url(), name), listed)


def windows_releases(cache: Cache, name: str) -> list[Release]:
    """Those that have wheels for Windows, with one such wheel each."""

    def listed() -> list[Release]:

        return remote.windows_releases(index_url(), name)

    newest = [release.version for release in recent_releases(cache, name)[-1:]]
    return cache.remembered(("windows", index_url(), name, newest), list[Release], listed)


def url_of(artifact: Artifact) -> str:

    return remote.entry_of(index_url(), artifact).url


def size_of(artifact: Artifact) -> int | None:

    return remote.entry_of(index_url(), artifact).size
