"""The package index: which releases exist, and where their files are."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
import pypi_simple
import requests
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from repro.model.artifacts import Artifact, Release
from repro.packages.cache import Cache, digest
from repro.support import files
from repro.support.errors import HarnessError, UsageError
from repro.support.text import without_credentials

TIMEOUT = (15, 120)
LISTING_SECONDS = 3600
NETWORK_ADVICE = "Check the network, your proxy and the index settings (docs/settings.md), then run again."
_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")


class UnknownPackage(UsageError):
    pass


def index_url() -> str:
    return next(filter(None, map(os.environ.get, _INDEX_VARIABLES)), pypi_simple.PYPI_SIMPLE_ENDPOINT)


@cache
def session() -> requests.Session:
    shared = requests.Session()
    adapter = requests.adapters.HTTPAdapter(
        pool_maxsize=32,
        max_retries=requests.adapters.Retry(2, backoff_factor=0.3, status_forcelist=(429, 502, 503, 504)),
    )
    shared.mount("https://", adapter)
    shared.mount("http://", adapter)
    # requests reads REQUESTS_CA_BUNDLE by itself; uv and rattler read this one.
    shared.verify = os.environ.get("SSL_CERT_FILE") or True
    return shared


def reason(error: BaseException) -> str:
    """The root of a network failure, without the layers that requests wraps around it."""
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    return without_credentials(str(error) or type(error).__name__)[:200]


@cache
def _page(url: str, name: str) -> list[Any]:
    try:
        page = pypi_simple.PyPISimple(url, session=session()).get_project_page(name, timeout=TIMEOUT)
    except pypi_simple.NoSuchProjectError:
        raise UnknownPackage(f"The index has no package named {name}.") from None
    except (requests.RequestException, ValueError, pypi_simple.UnsupportedRepoVersionError) as error:
        raise HarnessError(f"Cannot list {name} on the index: {reason(error)}. {NETWORK_ADVICE}") from error
    return list(page.packages)


def url_of(artifact: Artifact) -> str:
    with suppress(UnknownPackage):
        for package in _page(index_url(), artifact.name):
            if package.filename == artifact.file:
                return str(package.url)
    raise HarnessError(
        f"The index does not offer {artifact.file}. Use an index that has it, or run `repro lock --all`."
    )


def releases(name: str) -> list[Release]:
    """Every release that is not yanked, oldest first. Pre-releases are among them."""
    name = canonicalize_name(name)
    found: dict[Version, list[Any]] = defaultdict(list)
    for package in _page(index_url(), name):
        if package.package_type in ("wheel", "sdist") and package.version and not package.is_yanked:
            with suppress(InvalidVersion):
                found[Version(package.version)].append(package)
    return [_release(name, str(version), found[version]) for version in sorted(found)]


def recent_releases(cache: Cache, name: str) -> list[Release]:
    """`releases`, kept for an hour, and for longer while the index cannot be reached."""
    path = cache.root / "listings" / f"{canonicalize_name(name)}-{digest(index_url())}.json"
    kept = None
    with suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode(path.read_bytes(), type=list[Release])
        if time.time() - path.stat().st_mtime < LISTING_SECONDS:
            return kept
    try:
        listed = releases(name)
    except HarnessError:
        if kept is None:
            raise
        return kept
    files.write(path, msgspec.json.encode(listed).decode())
    return listed


def _release(name: str, version: str, packages: list[Any]) -> Release:
    dates = [package.upload_time.date().isoformat() for package in packages if package.upload_time]
    offered = (
        Artifact(name, version, package.filename, package.digests.get("sha256", ""), package.requires_python or "")
        for package in packages
    )
    return Release(version, min(dates, default=""), tuple(offered))
