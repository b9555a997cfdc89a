"""Tells which functions of the library, and of the user's own files, a cell runs."""

import json
import os
import sys
import threading
import weakref
from types import CodeType, FrameType
from typing import Any, Callable, Dict, List

REACH = "reach"
"""The file that gets a line for each function, from every process of the cell."""
REACH_VARIABLE = "REPRO_REACH"


class Tracer:
    def __init__(
        self, is_own: Callable[[str], bool], visit: Callable[[CodeType], None], lost: Callable[[], None] = lambda: None
    ) -> None:
        """`is_own` is asked about a file's path, and `visit` is given each piece of code there once.

        `lost` is called when the interpreter lets go of the tracer, which tells of a run that never ends."""
        self._is_own, self._visit = is_own, visit
        # Code objects compare by value, which is slow and ignores their file.
        self._seen: Dict[int, CodeType] = {}
        threading.settrace(self._called)
        sys.settrace(self._called)
        self._installed = weakref.ref(sys.gettrace(), lambda _: lost())

    @property
    def saw_all(self) -> bool:
        """Not if a debugger, coverage or the case has put its own in its place."""
        return sys.gettrace() == self._called

    def _called(self, frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if id(code) not in self._seen:
            self._seen[id(code)] = code
            if self._is_own(code.co_filename):
                self._visit(code)


def in_modules(path: str, modules: List[str]) -> bool:
    return path.rpartition("/site-packages/")[2].partition("/")[0].partition(".")[0] in modules


def trace_reach(lost: Callable[[], None] = lambda: None) -> Tracer:
    """Also called at the start of each interpreter that the cell starts."""
    place, modules = json.loads(os.environ[REACH_VARIABLE])
    write, flags = os.write, os.O_WRONLY | os.O_CREAT | os.O_APPEND

    def visit(code: CodeType) -> None:
        reach = os.open(place, flags, 0o644)
        write(reach, os.fsencode(f"{code.co_filename.rpartition('/site-packages/')[2]}:{code.co_name}\n"))
        os.close(reach)

    return Tracer(lambda path: in_modules(path, modules), visit, lost)
