"""Linux process control: no process that a cell starts may outlive it."""

import ctypes
import glob
import os
import signal
from contextlib import suppress
from typing import List

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl


def adopt_orphans() -> None:
    """Descendants that lose their parent become our children, even from a session of their own."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def children(pid: int) -> List[int]:
    found: List[int] = []
    for listing in glob.glob(f"/proc/{pid}/task/*/children"):
        with suppress(OSError), open(listing) as pids:
            found.extend(int(child) for child in pids.read().split())
    return found


def family(pid: int) -> List[int]:
    members = [pid]
    for member in members:
        members.extend(children(member))
    return members


def kill(pid: int, number: int = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def kill_children(spare: int = 0) -> None:
    """Kill and reap our children, then the orphans that this leaves us, until none is left."""
    while True:
        doomed = [child for child in children(os.getpid()) if child != spare]
        if not doomed:
            return
        for child in doomed:
            kill(child)
        for child in doomed:
            with suppress(ChildProcessError):
                os.waitpid(child, 0)


def exceeds_memory(pid: int, limit: int) -> bool:
    members = family(pid)
    # Resident sizes count shared pages once for each process; the exact figure is slow to read.
    if sum(_bytes(member, "status", "VmRSS:") for member in members) <= limit:
        return False
    return sum(_bytes(member, "smaps_rollup", "Pss:") for member in members) > limit


def _bytes(pid: int, name: str, field: str) -> int:
    with suppress(OSError), open(f"/proc/{pid}/{name}", errors="replace") as lines:
        for line in lines:
            if line.startswith(field):
                return int(line.split()[1]) * 1024
    return 0
