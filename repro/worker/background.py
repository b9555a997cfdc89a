"""Reports the exceptions that Python only prints: in threads, finalizers and `multiprocessing` children."""

import io
import re
import sys
import threading
import time
import traceback
from typing import Any, List, Optional

from repro.api import events, steps

DAEMON_GRACE_SECONDS = 0.1
_IGNORED = "Exception ignored in: "
_print_exc = traceback.print_exc
shutting_down = threading.Event()
"""For a forked script, which does not take the whole interpreter apart."""


def watch_threads() -> None:
    """Python 3.6 has no hook for the exception that ends a thread."""
    start_thread = threading.Thread.start

    def start_watched(thread: threading.Thread) -> None:
        body = thread.run
        from_trigger = steps.triggered.is_set() or getattr(threading.current_thread(), "_from_trigger", False)

        def watched() -> None:
            try:
                body()
            except SystemExit:
                raise
            except BaseException as error:
                events.report_exception(error, thread.name, from_trigger)
                raise
            finally:
                vars(thread).pop("run", None)

        vars(thread).update(run=watched, _from_trigger=from_trigger)
        start_thread(thread)

    threading.Thread.start = start_watched  # type: ignore[method-assign,assignment]


def await_threads() -> None:
    # Idle pool threads are not daemons on newer Pythons; these hooks end them, as at a normal exit.
    for hook in reversed(getattr(threading, "_threading_atexits", [])):
        hook()
    while True:
        others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
        foreground = [thread for thread in others if not thread.daemon]
        if not foreground:
            break
        foreground[0].join()
    deadline = time.monotonic() + DAEMON_GRACE_SECONDS
    while time.monotonic() < deadline and any(thread.is_alive() for thread in others):
        time.sleep(0.005)


def watch_processes() -> None:
    """`multiprocessing` has no hook either. It prints a child's exception with `traceback.print_exc`."""

    def print_exc(*arguments: Any, **options: Any) -> None:
        error = sys.exc_info()[1]
        if error is not None and events.module_of(sys._getframe(1)) == "multiprocessing.process":
            events.emit("exception", where="a child process", **events.described(error))
        _print_exc(*arguments, **options)

    traceback.print_exc = print_exc


def watch_finalizers() -> None:
    if not hasattr(sys, "unraisablehook"):
        errors = _WatchedErrors(io.FileIO(2, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
        # The interpreter goes back to the second when it shuts down.
        vars(sys).update(stderr=errors, __stderr__=errors)
        return

    def hook(unraisable: Any) -> None:
        sys.__unraisablehook__(unraisable)
        if unraisable.exc_value is not None:
            _report_ignored(**events.described(unraisable.exc_value.with_traceback(unraisable.exc_traceback)))

    sys.unraisablehook = hook


def _report_ignored(**fields: Any) -> None:
    at_shutdown = sys.is_finalizing() or shutting_down.is_set()
    events.emit("ignored", from_trigger=steps.triggered.is_set(), at_shutdown=at_shutdown, **fields)


class _WatchedErrors(io.TextIOWrapper):
    """Before 3.8, an ignored exception is only written out: in fixed pieces, ending with type, ": ", message."""

    _pieces: Optional[List[str]] = None
    _frame = re.compile(r'^  File "(.*)", line (\d+), in (.*)', re.MULTILINE)

    def write(self, text: str) -> int:
        if text == _IGNORED:
            self._pieces = []
        if self._pieces is not None:
            self._pieces.append(text)
            if text == "\n" and self._pieces[-3:-2] == [": "]:
                self._report(self._pieces)
                self._pieces = None
        return super().write(text)

    def _report(self, pieces: List[str]) -> None:
        text, kind = "".join(pieces), pieces[-4]
        # The worker knows the folders from which modules come, and names them.
        frames = [
            {"module": "", "function": function, "file": file, "line": int(line)}
            for file, line, function in self._frame.findall(text)
        ]
        _report_ignored(type=kind, bases=[kind], message=pieces[-2], frames=frames, traceback=text)
