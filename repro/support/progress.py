"""Tells the user about long work, on standard error so that standard output stays the result.

A terminal gets one status, which is drawn after the cursor and replaced by the next. Elsewhere each is a line."""

import os
import sys
import threading
from contextlib import suppress
from typing import TextIO

from repro.support.text import one_line

_ERASE = "\x1b[K"
# It saves the cursor and turns wrapping off, and then undoes both.
_IN_PLACE = "\x1b7\x1b[?7l{}\x1b[K\x1b[?7h\x1b8"


class _Screen:
    stream: TextIO | None = None
    has_status = False
    is_mid_line = False
    lock = threading.Lock()


def send_to(stream: TextIO | None) -> None:
    clear()
    _Screen.stream = stream


def say(message: str) -> None:
    """A line that stays."""
    with _Screen.lock:
        _write(f"{_ERASE * _Screen.has_status}{chr(10) * _Screen.is_mid_line}repro: {one_line(message)}\n")
        _Screen.has_status = _Screen.is_mid_line = False


def step(message: str) -> None:
    """What is being done now."""
    if _is_a_terminal():
        status(message)
    else:
        say(message)


def status(message: str) -> None:
    """Only for a terminal, since it comes too often for a log."""
    if _is_a_terminal():
        with _Screen.lock:
            _write(_IN_PLACE.format(f"{'  ' * _Screen.is_mid_line}{one_line(message)}"))
            _Screen.has_status = True


def clear(mid_line: bool = False) -> None:
    """Before something else is printed. With `mid_line`, that will leave its line unfinished, as pytest's dots do."""
    with _Screen.lock:
        _write(_ERASE * _Screen.has_status)
        _Screen.has_status, _Screen.is_mid_line = False, mid_line


def what_is_left(done: int, total: int, seconds: float) -> str:
    """`seconds` is how long those that are done took."""
    rest = seconds / done * (total - done) if done else 0
    estimate = f", about {rest / 60:.0f} min" if rest > 90 else f", about {rest:.0f} s" if rest > 3 else ""
    return f"{total - done:,} left{estimate}"


def _is_a_terminal() -> bool:
    with suppress(ValueError):
        # The older consoles of Windows show the escapes as they are.
        understands = os.environ.get("TERM", "") != "dumb" and (os.name != "nt" or "WT_SESSION" in os.environ)
        return understands and (_Screen.stream or sys.stderr).isatty()
    return False


def _write(text: str) -> None:
    stream = _Screen.stream or sys.stderr
    # Losing a progress line must not stop the work.
    with suppress(OSError, ValueError):
        stream.write(text)
        stream.flush()
