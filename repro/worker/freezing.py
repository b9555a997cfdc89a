"""Hides a zygote's objects from the garbage collector. Walking them would copy every page into each cell."""

import ctypes
import gc

_WORD = 8


def freeze() -> None:
    """All that was made while the collector was off."""
    if hasattr(gc, "freeze"):
        gc.freeze()
        return
    # Python 3.6 lacks the call, so this does what it does: it takes the objects out of the collector's ring of the
    # youngest ones. Each link starts with two words, the next and the previous.
    head = ctypes.c_size_t.in_dll(ctypes.pythonapi, "_PyGC_generation0").value
    memory = (ctypes.c_size_t * 2**59).from_address(0)
    first, last = memory[head // _WORD], memory[head // _WORD + 1]
    memory[last // _WORD], memory[first // _WORD + 1] = first, last
    memory[head // _WORD] = memory[head // _WORD + 1] = head
