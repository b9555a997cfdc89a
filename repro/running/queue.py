"""Hands cells to the threads that run them, so that no core waits for another's import."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence

from repro.model.cells import Cell, by_environment
from repro.model.stack import Stack


class CellQueue:
    """Cells are grouped by stack and subject. A thread keeps to its group, whose imports are warm."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._unclaimed = {stack: deque(map(deque, groups)) for stack, groups in by_environment(cells).items()}
        self._claimed: list[deque[Cell]] = []
        self._loading: set[Stack] = set()
        self._loaded: set[Stack] = set()
        self._lock = threading.Lock()

    def take(self) -> Iterator[Cell]:
        """The cells for one thread. Asking for the next says that the last is done."""
        group: deque[Cell] = deque()
        while True:
            with self._lock:
                group = group or self._next_group()
                if not group:
                    return
                cell = group.popleft()
            yield cell
            with self._lock:
                self._loaded.add(cell.environment.stack)

    def clear(self) -> None:
        with self._lock:
            self._unclaimed.clear()
            for group in self._claimed:
                group.clear()

    def _next_group(self) -> deque[Cell]:
        self._claimed = [group for group in self._claimed if group]
        if not self._unclaimed:
            return max(self._claimed, key=len, default=deque())
        free = (stack for stack in self._unclaimed if stack in self._loaded or stack not in self._loading)
        stack = next(free, next(iter(self._unclaimed)))
        self._loading.add(stack)
        self._claimed.append(self._unclaimed[stack].popleft())
        if not self._unclaimed[stack]:
            del self._unclaimed[stack]
        return self._claimed[-1]
