"""Interpreters and CPU builds, from conda-forge."""

import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from repro.model.artifacts import Artifact
from repro.packages import archives
from repro.packages.cache import Cache, digest
from repro.packages.rules import Rule
from repro.support import programs, progress
from repro.support.errors import HarnessError, Unsuitable
from repro.support.parallel import in_parallel
from repro.support.single_flight import SingleFlight

CHILD = Path(__file__).with_name("conda_child.py")
LISTING_SECONDS = 24 * 3600
_NETWORK = "Check the network and REPRO_CONDA_CHANNEL."
_addresses: SingleFlight[str, str] = SingleFlight()
_solutions: SingleFlight[str, tuple[Artifact, ...]] = SingleFlight()
_offers: SingleFlight[str, dict[str, list[str]]] = SingleFlight()


def channel() -> str:
    return os.environ.get("REPRO_CONDA_CHANNEL") or "conda-forge"


def solve(cache: Cache, specs: Sequence[str]) -> list[Artifact] | str:
    """The packages, or why there is no solution."""
    solved = _query(cache, "solve", specs, f"resolve {' '.join(specs)}")
    return msgspec.json.decode(solved, type=list[Artifact] | str)


def with_builds(cache: Cache, python: str, builds: Sequence[tuple[Rule, str]]) -> tuple[Artifact, ...]:
    """An interpreter with these versions. It stays the same while the cache keeps it, so that environments share it."""

    def solved() -> tuple[Artifact, ...]:
        for choice in range(max(len(rule.builds) for rule, _ in builds) or 1):
            specs = [f"{rule.conda} =={pin} {(rule.builds or ['*'])[: choice + 1][-1]}" for rule, pin in builds]
            found = solve(cache, [f"python {python}.* *_cp*", *specs])
            if not isinstance(found, str):
                return tuple(found)
        named = ", ".join(f"{rule.conda} {pin}" for rule, pin in builds)
        raise Unsuitable(f"conda-forge cannot install {named} on Python {python}")

    key = digest(("conda", channel(), python, builds))
    return _solutions.get(key, lambda: cache.remembered(key, tuple[Artifact, ...], solved))


def tool(cache: Cache, name: str) -> Path:
    """A prefix that holds the package."""

    def build(prefix: Path) -> None:
        progress.step(f"installing {name}")
        found = solve(cache, [name])
        if isinstance(found, str):
            raise HarnessError(f"conda-forge cannot install {name}: {found[:200]}. Install it yourself.")
        install(cache, found, prefix)

    return cache.folder("interpreters", name, build)


def versions_by_python(cache: Cache, spec: str) -> dict[str, list[str]]:
    def ask() -> dict[str, list[str]]:
        return msgspec.json.decode(_query(cache, "search", [spec], f"list {spec}"), type=dict[str, list[str]])

    key = ("conda", channel(), spec, time.time() // LISTING_SECONDS)
    return _offers.get(spec, lambda: cache.remembered(key, dict[str, list[str]], ask))


def fetch(cache: Cache, packages: Sequence[Artifact]) -> list[Path]:
    return in_parallel(lambda package: archives.fetch(cache, package, _locate), packages)


def install(cache: Cache, packages: Sequence[Artifact], prefix: Path) -> None:
    paths = fetch(cache, packages)
    # A package cache of its own each time: rattler would trust a half-deleted one.
    with tempfile.TemporaryDirectory(dir=prefix) as unpacked:
        _child(
            ["install", str(prefix), unpacked, *map(str, paths)], "install conda packages", "Check the free disk space."
        )


def _query(cache: Cache, action: str, specs: Sequence[str], doing: str) -> str:
    folder = cache.root / "tools" / "rattler"
    with cache.writing():
        cache.mark_used(folder)
    return _child([action, channel(), str(folder), *specs], doing, _NETWORK)


def _locate(package: Artifact) -> str:
    def ask() -> str:
        return msgspec.json.decode(_child(["locate", channel()], "find the conda channel", _NETWORK), type=str)

    return f"{_addresses.get(channel(), ask).rstrip('/')}/{package.file}"


def _child(arguments: list[str], doing: str, advice: str) -> str:
    return programs.run([sys.executable, "-P", CHILD, *arguments], doing, advice)
