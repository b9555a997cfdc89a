"""Ends a forked script. Taking its shared imports apart costs more than most scripts, so that is mostly left out."""

import ctypes
import gc
import sys
from contextlib import suppress
from typing import Any, Dict, NoReturn

from repro.worker import background, sharing


def leave(status: int, own_modules: Dict[str, Any], writes: bool) -> NoReturn:
    """`own_modules` are those of the script and of the library."""
    contents = [sharing.contents_of(module) for module in own_modules.values()]
    if writes or any(str(one.get("__file__")).endswith(".so") for one in contents) or _has_finalizers(own_modules):
        ctypes.pythonapi.Py_Exit(status)
    background.shutting_down.set()
    # What the script made is still destroyed, and native libraries still end, since either may crash.
    sharing.contents_of(own_modules.get("__main__")).clear()
    if hasattr(gc, "freeze"):
        gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    ctypes.pythonapi.exit(status)
    raise AssertionError("exit returned")


def _has_finalizers(own_modules: Dict[str, Any]) -> bool:
    """Whether an object is alive whose end would run their code."""
    values = [value for module in own_modules.values() for value in sharing.contents_of(module).values()]
    classes = [
        value for value in values if type in type(value).__mro__ and vars(value).get("__module__") in own_modules
    ]
    finalized = {one for one in classes if any("__del__" in vars(base) for base in one.__mro__)}
    is_held = any(hasattr(type(value), "__del__") for value in values)
    return is_held or bool(finalized and any(type(one) in finalized for one in gc.get_referrers(*finalized)))
