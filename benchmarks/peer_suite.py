"""The test module of nox and tox: it imports once, and pytest-forked forks for each test. Python 3.6."""

import subprocess
import sys

import peer_cell
import pytest

CELLS = peer_cell.SUITE["cells"]
if not all(cell["fresh"] for cell in CELLS.values()):
    peer_cell.preload()


@pytest.mark.parametrize("cell_id", CELLS)
def test_cell(cell_id):
    if CELLS[cell_id]["fresh"]:
        subprocess.check_call([sys.executable, peer_cell.__file__, cell_id])
    else:
        peer_cell.tell(cell_id, peer_cell.outcome_of(cell_id))
