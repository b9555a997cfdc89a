"""What this machine offers."""

import os
import platform
import sys

STACK_PLATFORM = "linux-x86_64"
CELL_MEMORY = 2 * 2**30


def platform_name() -> str:
    return f"{sys.platform}-{platform.machine().lower()}"


def runs_stacks() -> bool:
    """Whether the locked stacks can run here without Docker. They are built against glibc."""
    return platform_name() == STACK_PLATFORM and platform.libc_ver()[0] == "glibc"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def slots() -> int:
    """How many cells run side by side: one on each core, as far as memory allows."""
    import psutil

    return max(1, min(cores(), int(psutil.virtual_memory().available) // CELL_MEMORY))
