"""What a cell tells the worker. Events go to a file at once, so they survive a crash and any process
of the cell can write them."""

import json
import opcode
import os
import sys
import traceback
from types import FrameType
from typing import Any, Dict, Iterable, List, Optional, Tuple

EVENTS_VARIABLE = "REPRO_EVENTS"
WATCHED_VARIABLE = "REPRO_WATCHED"
ESCAPED_TRIGGER = "_repro_escaped_trigger"
TEXT_LIMIT = 16000
FRAME_LIMIT = 200
CAUSE_LIMIT = 8
# A script may clear its environment, and must not silence the cell by that.
_INHERITED = {name: os.environ.get(name, "") for name in (EVENTS_VARIABLE, WATCHED_VARIABLE)}


def direct_to(path: str, watched: Iterable[str]) -> None:
    """Send the events of this process, and of those that it starts, to a file."""
    _INHERITED.update({EVENTS_VARIABLE: path, WATCHED_VARIABLE: " ".join(watched)})
    os.environ.update(_INHERITED)


def emit(kind: str, **fields: Any) -> None:
    if _INHERITED[EVENTS_VARIABLE]:
        # Not `open`, which is gone while the interpreter shuts down.
        events = os.open(_INHERITED[EVENTS_VARIABLE], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        try:
            os.write(events, json.dumps(dict(fields, kind=kind)).encode() + b"\n")
        finally:
            os.close(events)


def report_exception(error: BaseException, thread: Optional[str] = None, from_trigger: bool = False) -> None:
    """Record an exception that nothing handled. A case calls it only in another interpreter that it
    started, such as a notebook kernel; the worker sees all others by itself."""
    from_trigger = from_trigger or getattr(error, ESCAPED_TRIGGER, False)
    emit("exception", thread=thread, from_trigger=from_trigger, **described(error))
    report_imports()


def described(error: BaseException) -> Dict[str, Any]:
    """The fields of an event that tell an exception."""
    return dict(
        _summary(error),
        frames=frames_of(traceback.walk_tb(error.__traceback__)),
        traceback=_shortened("".join(traceback.format_exception(type(error), error, error.__traceback__))),
        causes=[_summary(cause) for cause in _causes(error)],
        by_statement=_came_from_raise(error),
    )


def frames_of(stack: Iterable[Tuple[FrameType, int]]) -> List[Dict[str, Any]]:
    frames = [
        {"module": module_of(frame), "function": frame.f_code.co_name, "file": frame.f_code.co_filename, "line": line}
        for frame, line in stack
    ]
    half = FRAME_LIMIT // 2
    return frames if len(frames) <= FRAME_LIMIT else frames[:half] + frames[-half:]


def report_imports() -> None:
    """Record where the watched packages were imported from, in this interpreter."""
    modules: Dict[str, Dict[str, str]] = {}
    for name in _INHERITED[WATCHED_VARIABLE].split():
        # Not `getattr`, which makes a lazy module import things.
        found = getattr(sys.modules.get(name), "__dict__", None)
        if found is not None:
            origin = found.get("__file__") or next(iter(found.get("__path__", [])), "")
            modules[name] = {"origin": origin, "version": str(found.get("__version__", ""))}
    emit("imports", modules=modules)


def module_of(frame: FrameType) -> str:
    """The real name of the frame's module, also when it runs as `__main__`."""
    spec = frame.f_globals.get("__spec__")
    return str(getattr(spec, "name", None) or frame.f_globals.get("__name__", "?"))


def _summary(error: BaseException) -> Dict[str, Any]:
    try:
        message = str(error)
    except Exception:
        message = "(the exception cannot be printed)"
    return {
        "type": type(error).__name__,
        "bases": [base.__name__ for base in type(error).__mro__],
        "message": message[:TEXT_LIMIT],
    }


def _causes(error: BaseException) -> List[BaseException]:
    """What was being handled when it was raised, also where the library hid that with `from None`."""
    chain = [error]
    while len(chain) <= CAUSE_LIMIT:
        cause = chain[-1].__cause__ or chain[-1].__context__
        if cause is None:
            break
        chain.append(cause)
    return chain[1:]


def _came_from_raise(error: BaseException) -> bool:
    """Whether a `raise` or `assert` statement started it, and not an operation that failed."""
    last = error.__traceback__
    while last is not None and last.tb_next is not None:
        last = last.tb_next
    # The frames that Cython and C code add have no instructions.
    instruction = last.tb_frame.f_code.co_code[last.tb_lasti :][:1] if last else b""
    return instruction == bytes([opcode.opmap["RAISE_VARARGS"]])


def _shortened(text: str) -> str:
    half = TEXT_LIMIT // 2
    return text if len(text) <= TEXT_LIMIT else text[:half] + "\n[...]\n" + text[-half:]
