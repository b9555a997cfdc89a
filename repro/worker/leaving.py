"""Ends a forked script. Taking its shared imports apart costs more than most scripts, so that is mostly left out."""

import ctypes
import gc
import sys
from contextlib import suppress
from typing import Any, Dict, List, NoReturn

from repro.worker import background, sharing


def leave(status: int, work: str, unshared: List[str], writes: bool) -> NoReturn:
    """It holds no module while the interpreter ends, since that would change the order in which they go."""
    if writes or _needs_a_real_end(_own_modules(work, unshared)):
        ctypes.pythonapi.Py_Exit(status)
    background.shutting_down.set()
    # What the script made is still destroyed, and native libraries still end, since either may crash.
    sharing.contents_of(sys.modules.get("__main__")).clear()
    if hasattr(gc, "freeze"):
        gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    ctypes.pythonapi.exit(status)
    raise AssertionError("exit returned")


def _own_modules(work: str, unshared: List[str]) -> Dict[str, Any]:
    """Those of the script and of the library."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in unshared or str(sharing.contents_of(module).get("__file__")).startswith(work)
    }


def _needs_a_real_end(own_modules: Dict[str, Any]) -> bool:
    """Whether they have native code, or an object is alive whose end would run their code."""
    if any(str(sharing.contents_of(module).get("__file__")).endswith(".so") for module in own_modules.values()):
        return True
    values = [value for module in own_modules.values() for value in sharing.contents_of(module).values()]
    classes: List[type] = [object]
    for one in classes:
        # A class with several bases is taken under the one that gives its layout.
        derived: List[type] = type.__subclasses__(one)
        classes += [below for below in derived if below.__base__ is one]
    own = [one for one in classes if str(vars(one).get("__module__")) in own_modules]
    finalized = [one for one in own if any("__del__" in vars(base) for base in one.__mro__)]
    is_held = any(hasattr(type(value), "__del__") for value in values)
    return is_held or bool(finalized and any(type(one) in finalized for one in gc.get_referrers(*finalized)))
