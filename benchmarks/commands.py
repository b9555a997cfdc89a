"""Times the commands that users call, warm, on small and large inputs.

python -m benchmarks.commands [WORD...]   only the rows whose name has one of the words
"""

import os
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import PROGRAMS, run, seconds

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
PATCHED = "--release=stable-baselines==2.10.2 --patch=pretrain.patch"
COMMANDS = {
    "core": "run -q",
    "core in Docker": "run -q --backend=docker",
    "one cell": "run -q --matrix=full -k 'vec_env_same_seed[tf1.15-stable-baselines-2.10.2]'",
    "check": f"check pretrain_twice {PATCHED}",
    "check in Docker": f"check pretrain_twice {PATCHED} --backend=docker",
    "try, 1 release": "try close.py --across=stable-baselines==2.10.2",
    "try, 18 releases": "try close.py --across=stable-baselines>=2",
    "try, 5 x 5 grid": "try save.py --then=load.py --across=stable-baselines>=2.8",
    "bisect, a script": "bisect close.py --across=stable-baselines",
    "bisect, a case": "bisect dummy_vec_env_left_open --across=stable-baselines",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        for name, command in COMMANDS.items():
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                print(f"{name}: {_warm(name, command, out):.1f} s", flush=True)
        if not sys.argv[1:] or "cores" in sys.argv[1:]:
            sample = "run -q --matrix=full -k 'tf1.15-stable-baselines-2.10.2 and not writer'"
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, cores[:2])
            two = _warm("two cores", sample, out)
            os.sched_setaffinity(0, cores[:1])
            print(f"two cores over one: {_warm('one core', sample, out, warm_up=False) / two:.2f}x")


def _warm(name: str, command: str, out: str, warm_up: bool = True) -> float:
    arguments = [*shlex.split(command), *([f"--out={out}"] if command.startswith("run") else [])]
    work = partial(run, [PROGRAMS / "repro", *arguments], EXAMPLES)
    if warm_up:
        work()
    return seconds(name, work)


if __name__ == "__main__":
    main()
