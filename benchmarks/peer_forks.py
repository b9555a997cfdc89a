"""The least that a tool with our repeats could do: import once, and fork for each run, with no isolation. Python 3.6.

peer_forks.py SCRIPT RUNS CORES
"""

import os
import runpy
import sys
from contextlib import suppress

import peer_cell


def run(cell_id):
    with suppress(Exception):
        runpy.run_path(sys.argv[1]) if cell_id == "script" else peer_cell.outcome_of(cell_id)


# The first run does every import, the library's too.
run("script")
for number, cell_id in enumerate(["script"] * (int(sys.argv[2]) - 1) + [*peer_cell.SUITE["cells"]]):
    if number >= int(sys.argv[3]):
        os.wait()
    if os.fork() == 0:
        run(cell_id)
        os._exit(0)
with suppress(ChildProcessError):
    while True:
        os.wait()
os._exit(0)
