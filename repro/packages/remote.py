"""Requests to the package index. Only what goes to the network imports this, which takes 0.2 s."""

import os
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any

import pypi_simple
import requests
from packaging.version import InvalidVersion, Version

from repro.model.artifacts import Artifact, Release
from repro.support.errors import HarnessError, UnknownPackage
from repro.support.single_flight import SingleFlight
from repro.support.text import without_credentials

TIMEOUT = (15, 120)
NETWORK_ADVICE = "Check the network, your proxy and the index settings (docs/settings.md), then run again."
_pages: SingleFlight[tuple[str, str], list[Any]] = SingleFlight()


@cache
def session() -> requests.Session:
    shared = requests.Session()
    adapter = requests.adapters.HTTPAdapter(
        pool_maxsize=64,
        max_retries=requests.adapters.Retry(2, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504)),
    )
    shared.mount("https://", adapter)
    shared.mount("http://", adapter)
    # requests reads REQUESTS_CA_BUNDLE by itself; rattler reads this one.
    shared.verify = os.environ.get("SSL_CERT_FILE") or True
    return shared


def reason(error: BaseException) -> str:
    """The root of a network failure, without the layers that requests wraps around it."""
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    return without_credentials(str(error) or type(error).__name__)[:200]


def releases(url: str, name: str) -> list[Release]:
    """Oldest first. Pre-releases and yanked ones are among them."""
    return _releases(name, _page(url, name))


def windows_releases(url: str, name: str) -> list[Release]:
    return _releases(
        name, [package for package in _page(url, name)[::-1] if package.filename.endswith("win_amd64.whl")]
    )


def _releases(name: str, packages: list[Any]) -> list[Release]:
    found: dict[Version, list[Any]] = defaultdict(list)
    for package in packages:
        if package.package_type in ("wheel", "sdist") and package.version:
            with suppress(InvalidVersion):
                found[Version(package.version)].append(package)
    return [_release(name, str(version), found[version]) for version in sorted(found)]


def entry_of(url: str, artifact: Artifact) -> pypi_simple.DistributionPackage:
    with suppress(UnknownPackage):
        for package in _page(url, artifact.name):
            if package.filename == artifact.file:
                return package  # type: ignore[no-any-return]
    raise HarnessError(
        f"The index does not offer {artifact.file}. Use an index that has it, or run `repro lock --all`."
    )


def _page(url: str, name: str) -> list[Any]:
    def read() -> list[Any]:
        address, accepted = f"{url.rstrip('/')}/{name}/", {"Accept": pypi_simple.ACCEPT_ANY}
        try:
            response = session().get(address, headers=accepted, timeout=TIMEOUT)
            if response.status_code == 404:
                raise UnknownPackage(f"The index has no package named {name}.")
            response.raise_for_status()
            packages = pypi_simple.ProjectPage.from_response(response, name).packages
            if b"data-upload-time" in response.content:
                # Some mirrors give the times in HTML, where the standard has no place for them.
                links = pypi_simple.RepositoryPage.from_html(response.content).links
                for package, link in zip(packages, links, strict=True):
                    time = link.get_str_attrib("data-upload-time")
                    package.upload_time = datetime.fromisoformat(time) if time else None
        except (requests.RequestException, ValueError, pypi_simple.UnsupportedRepoVersionError) as error:
            raise HarnessError(f"Cannot list {name} on the index: {reason(error)}. {NETWORK_ADVICE}") from error
        return list(packages)

    return _pages.get((url, name), read)


def _release(name: str, version: str, packages: list[Any]) -> Release:
    offered = [package for package in packages if not package.is_yanked] or packages
    dates = [package.upload_time.date().isoformat() for package in packages if package.upload_time]
    # Wheels for other systems are nine tenths of some pages. One of them stays, for a release that has no other.
    ours = [package for package in offered if not _is_for_another_system(package.filename)] or offered[:1]
    files = (
        Artifact(name, version, package.filename, package.digests.get("sha256", ""), package.requires_python or "")
        for package in ours
    )
    return Release(version, min(dates, default=""), tuple(files), all(package.is_yanked for package in packages))


def _is_for_another_system(file: str) -> bool:
    platforms = file.rpartition("-")[2]
    return file.endswith(".whl") and platforms != "any.whl" and not ("linux" in platforms and "x86_64" in platforms)
