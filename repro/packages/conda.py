"""Interpreters, and the few packages that PyPI has no wheel for, from conda-forge."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from repro.model.artifacts import Artifact
from repro.packages import archives
from repro.packages.cache import Cache
from repro.support import programs
from repro.support.parallel import in_parallel
from repro.support.single_flight import SingleFlight

CHILD = Path(__file__).with_name("conda_child.py")
_addresses: SingleFlight[str, str] = SingleFlight()


def channel() -> str:
    return os.environ.get("REPRO_CONDA_CHANNEL") or "conda-forge"


def solve(cache: Cache, specs: Sequence[str]) -> list[Artifact]:
    arguments = ["solve", channel(), str(cache.root / "tools" / "rattler"), *specs]
    solved = _child(arguments, f"resolve {' '.join(specs)}", "Check the network and the stack in matrix.toml.")
    return msgspec.json.decode(solved, type=list[Artifact])


def fetch(cache: Cache, packages: Sequence[Artifact]) -> list[Path]:
    return in_parallel(lambda package: archives.fetch(cache, package, _locate), packages)


def install(cache: Cache, packages: Sequence[Artifact], prefix: Path) -> None:
    paths = fetch(cache, packages)
    # A package cache of its own each time: rattler would trust a half-deleted one.
    with tempfile.TemporaryDirectory(dir=prefix) as unpacked:
        _child(["install", str(prefix), unpacked, *map(str, paths)], "install Python", "Check the free disk space.")


def _locate(package: Artifact) -> str:
    def ask() -> str:
        answer = _child(["locate", channel()], "find the conda channel", "Check REPRO_CONDA_CHANNEL.")
        return msgspec.json.decode(answer, type=str)

    return f"{_addresses.get(channel(), ask).rstrip('/')}/{package.file}"


def _child(arguments: list[str], doing: str, advice: str) -> str:
    return programs.run([sys.executable, "-P", CHILD, *arguments], doing, advice)
