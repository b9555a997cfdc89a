"""Checks the workflows with actionlint, which comes from conda-forge as our interpreters do."""

import subprocess
import sys
from pathlib import Path

from repro.packages import conda
from repro.packages.cache import Cache

cache = Cache()


def install(folder: Path) -> None:
    packages = conda.solve(cache, ["actionlint"])
    if isinstance(packages, str):
        sys.exit(packages)
    conda.install(cache, packages, folder)


sys.exit(subprocess.call([cache.folder("tools", "actionlint", install) / "bin" / "actionlint", "-oneline", "-verbose"]))
