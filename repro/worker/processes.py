"""Linux process control: no process that a cell starts may outlive it."""

import ctypes
import glob
import os
import signal
from contextlib import suppress
from typing import Dict, List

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


class HoldUps:
    """For how long a family of processes has had to wait for a processor or for the disk, from now on."""

    def __init__(self, pid: int) -> None:
        self._pid, self._on_disk = pid, 0.0
        self._queued = self._queued_by_thread()

    def sample(self, seconds: float) -> None:
        """Called at this interval. The kernel does not add up the waits for the disk."""
        states = [_words(f"{thread}/stat")[:1] for thread in self._threads()]
        self._on_disk += seconds if ["D"] in states else 0

    def seconds(self) -> float:
        """Infinite if the kernel does not tell."""
        queued = self._queued_by_thread()
        waits = [total - self._queued.get(thread, 0) for thread, total in queued.items()]
        return self._on_disk + sum(waits) if waits else float("inf")

    def _threads(self) -> List[str]:
        return [thread for member in family(self._pid) for thread in glob.glob(f"/proc/{member}/task/*")]

    def _queued_by_thread(self) -> Dict[str, float]:
        counters = {thread: _words(f"{thread}/schedstat") for thread in self._threads()}
        return {thread: int(words[1]) / 1e9 for thread, words in counters.items() if words[:1] not in ([], ["0"])}


def _words(path: str) -> List[str]:
    """Those after the name of the program, if the file gives one."""
    with suppress(OSError), open(path, errors="replace") as content:
        return content.read().rpartition(")")[2].split()
    return []
