"""What a cell tells the worker. Events go to a file at once, so they survive a crash and any process
of the cell can write them."""

import json
import os
import sys
import traceback
from types import FrameType
from typing import Any, Dict, List, Optional

EVENTS_VARIABLE = "REPRO_EVENTS"
WATCHED_VARIABLE = "REPRO_WATCHED"
ESCAPED_TRIGGER = "_repro_escaped_trigger"
TEXT_LIMIT = 16000
FRAME_LIMIT = 200


def emit(kind: str, **fields: Any) -> None:
    path = os.environ.get(EVENTS_VARIABLE)
    if path:
        with open(path, "ab", buffering=0) as events:
            events.write(json.dumps(dict(fields, kind=kind)).encode() + b"\n")


def report_exception(error: BaseException, thread: Optional[str] = None, from_trigger: bool = False) -> None:
    """Record an exception that nothing handled. A case calls it only in another interpreter that it
    started, such as a notebook kernel; the worker sees all others by itself."""
    frames = [
        {"module": module_of(frame), "function": frame.f_code.co_name, "file": frame.f_code.co_filename}
        for frame, _ in traceback.walk_tb(error.__traceback__)
    ]
    lines = traceback.format_exception(type(error), error, error.__traceback__)
    emit(
        "exception",
        type=type(error).__name__,
        bases=[base.__name__ for base in type(error).__mro__],
        message=_message(error)[:TEXT_LIMIT],
        frames=_both_ends(frames),
        traceback=_shortened("".join(lines)),
        thread=thread,
        from_trigger=from_trigger or getattr(error, ESCAPED_TRIGGER, False),
    )
    report_imports()


def report_imports() -> None:
    """Record where the watched packages were imported from, in this interpreter."""
    modules: Dict[str, Dict[str, str]] = {}
    for name in os.environ.get(WATCHED_VARIABLE, "").split():
        module = sys.modules.get(name)
        if module is not None:
            origin = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), "")
            modules[name] = {"origin": origin, "version": str(getattr(module, "__version__", ""))}
    emit("imports", modules=modules)


def module_of(frame: FrameType) -> str:
    """The real name of the frame's module, also when it runs as `__main__`."""
    spec = frame.f_globals.get("__spec__")
    return str(getattr(spec, "name", None) or frame.f_globals.get("__name__", "?"))


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(the exception cannot be printed)"


def _both_ends(frames: List[Dict[str, str]]) -> List[Dict[str, str]]:
    half = FRAME_LIMIT // 2
    return frames if len(frames) <= FRAME_LIMIT else frames[:half] + frames[-half:]


def _shortened(text: str) -> str:
    half = TEXT_LIMIT // 2
    return text if len(text) <= TEXT_LIMIT else text[:half] + "\n[...]\n" + text[-half:]
