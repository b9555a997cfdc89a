"""Checks the workflows with actionlint, which comes from conda-forge as our interpreters do."""

import subprocess
import sys

from repro.envs import conda
from repro.envs.cache import Cache

cache = Cache()
prefix = cache.folder(
    "tools", "actionlint", lambda folder: conda.install(cache, conda.solve(cache, ["actionlint"]), folder)
)
sys.exit(subprocess.call([prefix / "bin" / "actionlint", "-oneline", "-verbose"]))
