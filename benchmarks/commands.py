"""Times the commands that users call, warm, on small and large inputs.

python -m benchmarks.commands [WORD...]   only the rows whose name has one of the words
"""

import os
import shlex
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.history import write_history
from benchmarks.timing import PROGRAMS, run, seconds
from repro.catalogue.cases import Catalogue
from repro.model.results import load_results
from repro.packages.cache import Cache
from repro.packages.install import stack_python

PROJECT = Path(__file__).parents[1]
PATCHED = "repro check pretrain_twice --release=stable-baselines==2.10.2 --patch=pretrain.patch"
ONE_RELEASE = "repro run -q --matrix=full -k 'tf1.15-stable-baselines-2.10.2 and not writer'"
ONE_CELL = "repro run -q --matrix=full -k 'vec_env_same_seed[tf1.15-stable-baselines-2.10.2]'"
COMMANDS = {
    "core": "repro run -q",
    "core through pytest": f"pytest -q {shlex.quote(str(PROJECT / 'repro'))}",
    "core with xdist": "repro run -q -n 2",
    "core in Docker": "repro run -q --backend=docker",
    "one release": ONE_RELEASE,
    "one release in Docker": f"{ONE_RELEASE} --backend=docker",
    "check, a script": "repro check sums_bug.py --source=long --base=first --head=main",
    "check, a case": PATCHED,
    "check, a case in Docker": f"{PATCHED} --backend=docker",
    "try, 1 release": "repro try close.py --across=stable-baselines==2.10.2",
    "try, 18 releases": "repro try close.py --across=stable-baselines>=2",
    "try, 18 releases in Docker": "repro try close.py --across=stable-baselines>=2 --backend=docker",
    "try, 5 x 5 grid": "repro try save.py --then=load.py --across=stable-baselines>=2.8",
    "bisect, a script": "repro bisect close.py --across=stable-baselines",
    "bisect, a case": "repro bisect dummy_vec_env_left_open --across=stable-baselines",
    "bisect, 20 commits": "repro bisect sums_bug.py --source=short --base=first --head=main",
    "bisect, 20,000 commits": "repro bisect sums_bug.py --source=long --base=first --head=main",
}


def main() -> None:
    words = sys.argv[1:] or [""]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(PROJECT / "docs" / "examples", name, dirs_exist_ok=True))
        write_history(folder / "short", 20)
        write_history(folder / "long", 20_000)
        for label, command in COMMANDS.items():
            if any(word in label for word in words):
                print(f"{label}: {_warm(label, command, folder):.1f} s", flush=True)
        if any(word in "one cell" for word in words):
            _one_cell(folder)
        if any(word in "cores" for word in words):
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, cores[:2])
            two = _warm("two cores", ONE_RELEASE, folder)
            os.sched_setaffinity(0, cores[:1])
            print(f"two cores over one: {_warm('one core', ONE_RELEASE, folder, warm_up=False) / two:.2f}x")


def _one_cell(folder: Path) -> None:
    """Against what it cannot avoid: the stack's import in a bare interpreter, and the case."""
    stack = Catalogue().matrix.stack("tf1.15")
    python = stack_python(Cache(), stack)
    imports: list[str | Path] = [python, "-c", f"{stack.import_check}; import os; os._exit(0)"]
    rounds = []
    for _ in range(7):
        total = _warm("one cell", ONE_CELL, folder, warm_up=False)
        (cell,) = load_results(folder / "results" / "results.json").cells
        importing = seconds("import", partial(run, imports, folder, stack.environment(str(python.parent), "")))
        rounds.append((total, importing, cell.seconds))
    total, importing, case = map(statistics.median, zip(*rounds, strict=True))
    print(f"one cell: {total:.2f} s; the stack's import: {importing:.2f} s; the case: {case:.2f} s")


def _warm(label: str, command: str, folder: Path, warm_up: bool = True) -> float:
    program, *arguments = shlex.split(command)
    work = partial(run, [PROGRAMS / program, *arguments], folder)
    if warm_up:
        work()
    return seconds(label, work)


if __name__ == "__main__":
    main()
