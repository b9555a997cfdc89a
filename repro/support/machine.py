"""What this machine offers."""

import os
import platform
import sys
from functools import cache
from pathlib import Path

lazy import psutil

STACK_PLATFORM = "linux-x86_64"
NO_AVX = (
    "The processor, or its emulation, lacks AVX, which TensorFlow needs from 1.6 on. On Apple silicon, turn off "
    "Rosetta in Docker's settings so that QEMU is used, or set DOCKER_HOST to an x86-64 machine."
)
CELL_MEMORY = 2 * 2**30
# Where a container sees its own memory limit, under cgroup v2 and v1. psutil tells the host's memory.
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def platform_name() -> str:
    return f"{sys.platform}-{platform.machine().lower()}"


def runs_stacks() -> bool:
    """Whether the locked stacks can run here without Docker. They are built against glibc."""
    return platform_name() == STACK_PLATFORM and platform.libc_ver()[0] == "glibc"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def slots() -> int:
    """How many cells run side by side: one on each core, as far as memory allows."""
    return max(1, min(cores(), _memory() // CELL_MEMORY))


@cache
def suite_memory() -> int:
    """A project's tests were not written to our limit, so they get what can be spared."""
    return max(CELL_MEMORY, min(3 * CELL_MEMORY, _memory() // (slots() + 1)))


def _memory() -> int:

    limits = [path.read_text().strip() for path in CONTAINER_LIMITS if path.exists()]
    return int(min([psutil.virtual_memory().available, *(int(limit) for limit in limits if limit != "max")]))
