"""Decides what a cell can import: subjects go before the stack, and hidden packages are not found."""

import glob
import os
import re
import sys
from importlib.machinery import PathFinder
from typing import Any, List


def lay(layers: List[str]) -> None:
    """Put the layers right after our own folder, here and in the interpreters that we start."""
    new = [layer for layer in layers if layer not in sys.path]
    sys.path[1:1] = new
    inherited = os.environ["PYTHONPATH"].split(os.pathsep)
    os.environ["PYTHONPATH"] = os.pathsep.join(inherited[:1] + new + inherited[1:])


def modules_of(distributions: List[str]) -> List[str]:
    """The top-level modules of these distributions. A name that is none is taken for a module."""
    modules = {name.replace("-", "_") for name in distributions}
    wanted = {_normal(name) for name in distributions}
    for folder in sys.path if wanted else []:
        for record in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "RECORD")):
            if _normal(os.path.basename(os.path.dirname(record)).partition("-")[0]) in wanted:
                with open(record, encoding="utf-8") as lines:
                    modules.update(re.split(r"[/.,]", line)[0] for line in lines)
    return sorted(name for name in modules if name.isidentifier() and name != "__pycache__")


def hide(distributions: List[str]) -> None:
    hidden = modules_of(distributions)

    class Hiding(PathFinder):
        @classmethod
        def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> Any:
            return None if fullname in hidden else super().find_spec(fullname, path, target)

    if hidden:
        finders: List[Any] = sys.meta_path
        finders[:] = [Hiding if finder is PathFinder else finder for finder in finders]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
