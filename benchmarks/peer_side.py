"""One side of a change, as pytest-forked would run it but without pytest: import once, and fork for each test."""

import os
import runpy
import sys

import peer_cell

peer_cell.preload()
for cell_id in ["script", *peer_cell.SUITE["cells"]]:
    if os.fork() == 0:
        if cell_id != "script":
            peer_cell.tell(cell_id, peer_cell.outcome_of(cell_id))
            os._exit(0)
        try:
            runpy.run_path(sys.argv[1])
            peer_cell.tell(cell_id, "passed")
        except Exception:
            peer_cell.tell(cell_id, "failed")
        os._exit(0)
    os.wait()
