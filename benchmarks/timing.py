"""Times whole commands, as a user would see them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

PROGRAMS = Path(sys.executable).parent


def run(
    command: Sequence[str | Path], folder: Path, env: Mapping[str, str] | None = None, allowed: Collection[int] = (0,)
) -> str:
    done = subprocess.run(command, cwd=folder, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if done.returncode not in allowed:
        sys.exit(f"{' '.join(map(str, command))} exited {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def seconds(label: str, work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    taken = time.perf_counter() - started
    print(f"{label}: {taken:.2f} s", file=sys.stderr)
    return taken
