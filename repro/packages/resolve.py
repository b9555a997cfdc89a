"""Resolves requirements for another interpreter with uv, and picks a file for each pin."""

import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import uv
from packaging.version import Version

from repro.model.artifacts import Artifact
from repro.packages import archives, index
from repro.packages.cache import Cache
from repro.support import programs
from repro.support.errors import HarnessError
from repro.support.parallel import in_parallel

_NETWORK_SETTINGS = ("UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_INSECURE_HOST", "UV_HTTP_TIMEOUT")


def resolve(
    cache: Cache,
    requirements: Sequence[str],
    python: str,
    date: str = "",
    fixed: Mapping[str, str] | None = None,
    wheels_only: bool = False,
) -> dict[str, str]:
    """Name -> version for the requirements and all that they need. `fixed` versions cannot change."""
    options = ["--no-config", "--no-header", "--no-annotate", "--no-python-downloads", "--quiet", "--color=never"]
    options += [f"--python={sys.executable}", f"--python-version={python}", "--python-platform=x86_64-manylinux_2_28"]
    options += [f"--cache-dir={cache.root / 'tools' / 'uv'}"] + ["--only-binary=:all:"] * wheels_only
    if date:
        # Reading an sdist's metadata runs on our own Python, which needs today's build tools.
        options += [f"--exclude-newer={date}T23:59:59Z"]
        options += [f"--exclude-newer-package={name}=false" for name in ("setuptools", "wheel")]
    env = {key: value for key, value in os.environ.items() if not key.startswith("UV_") or key in _NETWORK_SETTINGS}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fixed.txt").write_text("".join(f"{name}=={pin}\n" for name, pin in (fixed or {}).items()))
        listing = programs.run(
            [uv.find_uv_bin(), "pip", "compile", "-", f"--directory={folder}", "--constraints=fixed.txt", *options],
            f"resolve packages for Python {python}",
            "Check the requirements and the network.",
            env | {"UV_DEFAULT_INDEX": index.index_url()},
            "\n".join(requirements),
        )
    return dict(line.split()[0].split("==") for line in listing.splitlines() if "==" in line)


def files_for(cache: Cache, pins: Mapping[str, str], python: str) -> list[Artifact]:
    def file_for(name: str) -> Artifact:
        listed = (release for release in index.recent_releases(cache, name))
        release = next((release for release in listed if Version(release.version) == Version(pins[name])), None)
        file = release and release.file_for(python)
        if not file:
            raise HarnessError(f"{name} {pins[name]} has no wheel for Python {python}. Pin a version that has one.")
        return archives.with_hash(cache, file)

    return in_parallel(file_for, pins)
