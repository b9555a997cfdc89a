"""Exercises seeded releases in our environment and in a plain dated one of uv's. Exits 1 if only uv's works.

python -m benchmarks.environments [--seed=N] [--each=N] [--json] [LIBRARY...]
"""

import datetime
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import uv

from benchmarks.exercises import EXERCISES
from benchmarks.timing import PROGRAMS, run
from repro.catalogue.cases import Catalogue
from repro.model.artifacts import Release
from repro.model.results import load_results
from repro.packages import index
from repro.packages.cache import Cache
from repro.packages.install import stack_python

SINCE = "2020-01-01"
UV_SECONDS = 600


class Row(NamedTuple):
    library: str
    version: str
    python: str
    ours: str
    """Empty if it works, or else how it fails."""
    theirs: str


@click.command()
@click.argument("libraries", nargs=-1, type=click.Choice(list(EXERCISES)))
@click.option("--seed", default=0)
@click.option("--each", default=4, help="Releases of each library.")
@click.option("--json", "as_json", is_flag=True)
def main(libraries: tuple[str, ...], seed: int, each: int, as_json: bool) -> None:
    rows = []
    for library in libraries or EXERCISES:
        final = [one for one in index.releases(library) if one.date >= SINCE and one.version.replace(".", "").isdigit()]
        for release in random.Random(f"{seed} {library}").sample(final, min(each, len(final))):
            rows.append(_compared(library, release))
            print(*(text or "works" for text in rows[-1]), sep=" | ", file=sys.stderr)
    only_theirs = [row for row in rows if row.ours and not row.theirs]
    counts = {"pairs": len(rows), "ours": sum(not row.ours for row in rows), "uv": sum(not row.theirs for row in rows)}
    counts["only_uv"] = len(only_theirs)
    print(json.dumps(counts | {"rows": [row._asdict() for row in rows]}, indent=1) if as_json else counts)
    sys.exit(bool(only_theirs))


def _compared(library: str, release: Release) -> Row:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "exercise.py").write_text(EXERCISES[library])
        across = f"--across={library}=={release.version}"
        run([PROGRAMS / "repro", "try", "exercise.py", across, "--out=out"], folder, allowed=(0, 3))
        (cell,) = load_results(folder / "out" / "results.json").cells
        matrix, python = Catalogue().matrix, cell.pins["python"]
        # uv gets the Python that we chose, and if that fails the one that a user would have at hand.
        interpreters = [stack_python(Cache(), matrix.stack(matrix.bare_stacks[python])), Path(sys.executable)]
        theirs = _with_uv(folder, library, release, interpreters[0]) and _with_uv(
            folder, library, release, interpreters[1]
        )
    return Row(library, release.version, python, "" if cell.verdict == "pass" else cell.detail[:200], theirs)


def _with_uv(folder: Path, library: str, release: Release, python: Path) -> str:
    """With a cache of its own, since each CUDA build of PyTorch leaves gigabytes there."""
    date = datetime.date.fromisoformat(release.date) + datetime.timedelta(days=2)
    options = [
        f"--exclude-newer={date}",
        *(f"--exclude-newer-package={name}=false" for name in ("setuptools", "wheel")),
    ]
    options += [f"--python={python.resolve()}", f"--cache-dir={folder / 'uv'}", f"--with={library}=={release.version}"]
    env = os.environ | {"SDL_VIDEODRIVER": "dummy", "MPLBACKEND": "agg", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [uv.find_uv_bin(), "run", "--quiet", "--no-project", "--isolated", *options, "exercise.py"]
    try:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=UV_SECONDS)
    except subprocess.TimeoutExpired:
        return "timed out"
    return " ".join(done.stderr.split())[-200:] or f"exit {done.returncode}" if done.returncode else ""


if __name__ == "__main__":
    main()
