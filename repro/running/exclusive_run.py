"""Lets a timed-out cell run again with no other cell beside it, also across xdist's processes."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock


class ExclusiveRun:
    """Each thread holds a lock of its own while its cell runs. To be alone, take all of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def together(self) -> Iterator[None]:
        with ExitStack() as held:
            with self._turn():
                held.enter_context(FileLock(self._folder / f"slot-{os.getpid()}-{threading.get_ident()}"))
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._turn(), ExitStack() as held:
            for slot in list(self._folder.glob("slot-*")):
                held.enter_context(FileLock(slot))
            yield

    def _turn(self) -> FileLock:
        return FileLock(self._folder / "turn", poll_interval=0.005)
