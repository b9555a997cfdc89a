"""Tells what each cell's body costs by itself, and in whose code. Python 3.6.

A body runs three times in one process. The first run pays for imports, caches and the fork's copied pages. The second
is timed, and the third is profiled."""

import cProfile
import json
import os
import pstats
import re
import time
from collections import Counter

import peer_cell


def owner(file, function):
    if "tensorflow" in function or re.search(r"/site-packages/(tensorflow|google)", file):
        return "TensorFlow, native" if file == "~" else "TensorFlow, Python"
    package = re.search(r"/(?:site-packages|bundle)/(\w+)", file)
    return package.group(1) if package else "standard library"


def measure(cell_id):
    peer_cell.outcome_of(cell_id)
    started = time.perf_counter()
    peer_cell.outcome_of(cell_id)
    seconds = time.perf_counter() - started
    profile = cProfile.Profile()
    profile.runcall(peer_cell.outcome_of, cell_id)
    owners = Counter()
    for (file, _, function), (_, _, own_seconds, *_) in pstats.Stats(profile).stats.items():
        owners[owner(file, function)] += own_seconds
    return {"seconds": seconds, "owners": owners}


peer_cell.preload()
for cell_id in peer_cell.SUITE["cells"]:
    if os.fork() == 0:
        peer_cell.tell(cell_id, json.dumps(measure(cell_id)))
        os._exit(0)
    os.wait()
