"""What the harness itself costs: time and memory for empty cells, and the start of its commands.

python -m benchmarks.overhead
"""

import os
import resource
import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import PROGRAMS, run, seconds
from repro.catalogue.matrix import BUILT_IN

MATRIX = (
    'schema = 1\n[stacks]\n"py3.6" = { python = "3.6" }\n[subjects.six]\nstacks = ["py3.6"]\nreleases = ["1.16.0"]\n'
)
CASE = """
from repro import WrongValue, case, trigger

@case(None, needs="six", symptom=WrongValue("none"), params={{"number": list(range({count}))}})
def test_nothing(number):
    with trigger():
        pass
"""
REPRO = PROGRAMS / "repro"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for arguments in (["--help"], ["list"], ["run", "--matrix=full", "--collect-only", "-q"]):
            label = " ".join(["repro", *arguments])
            taken = [seconds(label, partial(run, [REPRO, *arguments], folder)) for _ in range(5)]
            print(f"{label}: {statistics.median(taken):.2f} s")
        shutil.copytree(BUILT_IN / "matrix/locks/stacks", folder / "matrix/locks/stacks")
        (folder / "matrix/matrix.toml").write_text(MATRIX)
        (folder / "cases").mkdir()
        ours: list[str | Path] = [REPRO, f"--catalogue={folder}"]
        run([*ours, "lock"], folder)
        # On one core, so that the time for each cell is all of the harness's work.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        for count in (1, 200, 2000, 20000):
            (folder / "cases/nothing.py").write_text(CASE.format(count=count))
            total = seconds(f"{count} cells", partial(run, [*ours, "run", "-q"], folder))
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
            merging = seconds("report", partial(run, [*ours, "report", "results", "--out=merged"], folder))
            print(f"{count} cells: {1000 * total / count:.1f} ms each, {peak} MiB at most; report {merging:.2f} s")


if __name__ == "__main__":
    main()
