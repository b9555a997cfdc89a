"""Ends a forked script. Taking its shared imports apart costs more than most scripts, so that is mostly left out."""

import ctypes
import gc
import os
import sys
from contextlib import suppress
from types import FunctionType, GeneratorType
from typing import Any, Dict, List, NoReturn, Set

from repro.worker import background, sharing


def native_libraries() -> Set[str]:
    """Those that are loaded, besides Python's own."""
    with open("/proc/self/maps", errors="replace") as maps:
        return {line.partition("/")[2] for line in maps if " r-x" in line and "/lib-dynload/" not in line}


def leave(status: int, work: str, unshared: List[str], writes: bool, shared_libraries: Set[str]) -> NoReturn:
    """It holds no module while the interpreter ends, since that would change the order in which they go."""
    if writes or _needs_a_real_end(_own_modules(work, unshared)):
        ctypes.pythonapi.Py_Exit(status)
    background.shutting_down.set()
    # What the script made is still destroyed, since that may crash.
    sharing.contents_of(sys.modules.get("__main__")).clear()
    gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    ctypes.pythonapi.fflush(None)
    # So may the end of a native library that it loaded, or of a shared one that a thread is still using.
    is_quiet = len(os.listdir("/proc/self/task")) == 1 and native_libraries() <= shared_libraries
    ctypes.pythonapi["_exit" if is_quiet else "exit"](status)
    raise AssertionError("exit returned")


def _own_modules(work: str, unshared: List[str]) -> Dict[str, Any]:
    """Those of the script and of the library."""
    unshared_names = set(sys.modules).difference(*(step.added for step in sharing.steps))
    imported = {name: sys.modules.get(name) for name in unshared_names}
    return {
        name: module
        for name, module in imported.items()
        if name.partition(".")[0] in unshared or str(sharing.contents_of(module).get("__file__")).startswith(work)
    }


def _needs_a_real_end(own_modules: Dict[str, Any]) -> bool:
    """Whether they have native code, or an object is alive whose end would run their code."""
    if any(str(sharing.contents_of(module).get("__file__")).endswith(".so") for module in own_modules.values()):
        return True
    # The shared objects are frozen, so these are only the ones that the cell made.
    finalized = {kind for kind in set(map(type, gc.get_objects())) if _has_a_finalizer(kind)}
    held = {type(value) for module in own_modules.values() for value in sharing.contents_of(module).values()}
    return any(kind in held or str(vars(kind).get("__module__")) in own_modules for kind in finalized)


def _has_a_finalizer(kind: type) -> bool:
    """One that runs Python code, unlike that of a file."""
    return kind is GeneratorType or any(type(vars(base).get("__del__")) is FunctionType for base in kind.__mro__)
