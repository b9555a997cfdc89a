"""Watches one job from its start to its end, and gathers the observation."""

import json
import os
import re
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

from repro.worker import processes, tracing
from repro.worker.cell import DUMP_SIGNAL
from repro.worker.zygote_pool import Child

POLL_SECONDS = 0.1
OFFLINE_SECONDS = 10
HELD_UP_SHARE = 0.1
EVENTS_LIMIT = 64 * 2**20
DISK_RESERVE = 2**20


def until_ended(child: Child, folder: Path, job: Dict[str, Any]) -> Tuple[str, bool]:
    """Returns how the cell ended, by itself or at which limit; and whether a busy machine may be why."""
    deadline = time.monotonic() + job["timeout"]
    hang_after: Optional[float] = job["hang_after"]
    hang_deadline, hold_ups, told = 0.0, None, 0
    while not child.wait(POLL_SECONDS):
        now = time.monotonic()
        if processes.exceeds_memory(child.pid, job["memory"]):
            child.kill()
            return "memory", False
        if job["is_suite"] and (folder / "events").exists() and (folder / "events").stat().st_size > told:
            told, deadline = (folder / "events").stat().st_size, now + job["timeout"]
            if _ends_with(folder / "events", b'"offline"}\n'):
                deadline = min(deadline, now + OFFLINE_SECONDS)
        if hang_after is not None:
            steps = [event["kind"] for event in _events(folder) if event["kind"] in ("entered", "left")]
            if steps[-1:] != ["entered"]:
                hold_ups = None
            elif hold_ups is None:
                hang_deadline, hold_ups = now + hang_after, processes.HoldUps(child.pid)
            elif now <= hang_deadline:
                hold_ups.sample(POLL_SECONDS)
            else:
                was_held_up = hold_ups.seconds() > HELD_UP_SHARE * hang_after
                _stop(child)
                return "hang", was_held_up
        if now > deadline:
            _stop(child)
            return "timeout", True
    assert child.status is not None
    return "signal" if os.WIFSIGNALED(child.status) else "exit", False


def _stop(child: Child) -> None:
    processes.kill(child.pid, DUMP_SIGNAL)
    child.wait(POLL_SECONDS)
    child.kill()


def gather(child: Child, ending: str, folder: Path, roots: List[str]) -> Dict[str, Any]:
    assert child.status is not None
    stacks = _head(folder / "stacks", 65536)
    events = _events(folder)
    for event in events:
        for frame in event.get("frames", []):
            frame["module"] = frame["module"] or _module_at(frame["file"], roots)
    return {
        "ending": ending,
        "code": os.WEXITSTATUS(child.status) if ending == "exit" else 0,
        "signal": _signal_name(os.WTERMSIG(child.status)) if ending == "signal" else "",
        "events": events,
        "stacks": stacks,
        "frames": _frames(stacks, roots),
        "output": child.output.decode(errors="replace"),
        "printed": child.printed.decode(errors="replace"),
        "reach": sorted(set(_head(folder / tracing.REACH, EVENTS_LIMIT).splitlines())),
        "disk_full": shutil.disk_usage(str(folder.parent)).free < DISK_RESERVE,
    }


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


def _head(path: Path, limit: int) -> str:
    with suppress(OSError), path.open("rb") as content:
        return content.read(limit).decode(errors="replace")
    return ""


def _ends_with(path: Path, ending: bytes) -> bool:
    with path.open("rb") as content:
        content.seek(max(0, path.stat().st_size - len(ending)))
        return content.read() == ending


def _events(folder: Path) -> List[Dict[str, Any]]:
    # What follows the last newline is still being written, or was cut by the limit.
    return [json.loads(line) for line in _head(folder / "events", EVENTS_LIMIT).split("\n")[:-1]]


def _frames(stacks: str, roots: List[str]) -> List[Dict[str, str]]:
    """The frames of a faulthandler dump, outermost first."""
    frames = []
    for escaped, function in re.findall(r'File "(.*)", line \S+ in (.*)', stacks):
        file = escaped.encode().decode("unicode_escape", errors="replace")
        frames.append({"module": _module_at(file, roots), "function": function, "file": file})
    return frames[::-1]


def _module_at(file: str, roots: List[str]) -> str:
    root = max((root for root in roots if file.startswith(root + os.sep)), key=len, default="")
    return re.sub(r"(/__init__)?\.py$", "", file[len(root) :]).strip("/").replace("/", ".")
