"""Tells the user about long work, on standard error so that standard output stays the result."""

import sys
from contextlib import suppress
from typing import TextIO

from repro.support.text import one_line

_stream: TextIO | None = None


def send_to(stream: TextIO | None) -> None:
    global _stream
    _stream = stream


def say(message: str) -> None:
    stream = _stream or sys.stderr
    # Losing a progress line must not stop the work.
    with suppress(OSError, ValueError):
        stream.write(f"repro: {one_line(message)}\n")
        stream.flush()
