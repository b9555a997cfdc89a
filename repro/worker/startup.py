"""Runs at the start of every interpreter in a cell's environment, from a `.pth` file."""

import os
import sys
from importlib.machinery import PathFinder
from typing import Any, List

from repro.worker import background, tracing


def run(hidden: List[str], is_script: bool) -> None:
    class Hiding(PathFinder):
        """A hidden package has no link in the environment, but the name may be the standard library's."""

        @classmethod
        def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> Any:
            return None if fullname in hidden else super().find_spec(fullname, path, target)

    if hidden:
        finders: List[Any] = sys.meta_path
        finders[:] = [Hiding if finder is PathFinder else finder for finder in finders]
    if is_script:
        background.watch_processes()
    if tracing.REACH_VARIABLE in os.environ:
        tracing.trace_reach()
