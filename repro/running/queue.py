"""Hands cells to the threads that run them, so that no core waits for another's import."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from repro.model.artifacts import Artifact
from repro.model.cells import Cell, by_environment
from repro.model.stack import Stack


class Imports(NamedTuple):
    """Cases share those of a stack. A script's runs share theirs only where the other packages are the same too."""

    stack: Stack
    of_a_script: bool = False
    layers: tuple[Artifact, ...] = ()
    first: tuple[str, ...] = ()
    """The script's first heavy import, if that is known. Runs that differ in it share nothing."""


class CellQueue:
    """Cells are grouped by stack and subject. A thread keeps to its group, whose imports are warm."""

    def __init__(self, cells: Sequence[Cell], likely_imports: Callable[[Cell], Sequence[str]]) -> None:
        self._unclaimed: dict[Imports, deque[deque[Cell]]] = {}
        self._imports: dict[Cell, Imports] = {}
        for group in (group for groups in by_environment(cells).values() for group in groups):
            imports = _imports_of(group[0], likely_imports)
            self._unclaimed.setdefault(imports, deque()).append(deque(group))
            self._imports |= dict.fromkeys(group, imports)
        self._claimed: list[deque[Cell]] = []
        self._loading: set[Imports] = set()
        self._loaded: set[Imports] = set()
        self._lock = threading.Lock()

    def take(self, from_the_end: bool) -> Iterator[Cell]:
        """The cells for one thread. Asking for the next says that the last is done.

        Neighbouring releases import the same, so two threads that take a script's cells do best at opposite ends."""
        group, last = deque[Cell](), None
        while True:
            with self._lock:
                group = group or self._next_group(last, from_the_end)
                if not group:
                    return
                cell = group.popleft()
            yield cell
            with self._lock:
                self._loaded.add(last := self._imports[cell])

    def clear(self) -> None:
        with self._lock:
            self._unclaimed.clear()
            for group in self._claimed:
                group.clear()

    def _next_group(self, last: Imports | None, from_the_end: bool) -> deque[Cell]:
        self._claimed = [group for group in self._claimed if group]
        if not self._unclaimed:
            return max(self._claimed, key=len, default=deque())
        imports = last if last in self._unclaimed and last.of_a_script else self._least_awaited()
        self._loading.add(imports)
        groups = self._unclaimed[imports]
        self._claimed.append(groups.pop() if from_the_end and imports.of_a_script else groups.popleft())
        if not self._unclaimed[imports]:
            del self._unclaimed[imports]
        return self._claimed[-1]

    def _least_awaited(self) -> Imports:
        """Last what another thread is importing, in whole or in part. A script's other imports start early."""
        busy = self._loading - self._loaded
        starts = {(one.stack, one.first) for one in busy}
        return min(
            self._unclaimed,
            key=lambda one: (one in busy, (one.stack, one.first) in starts, one.of_a_script and one in self._loaded),
        )


def _imports_of(cell: Cell, likely_imports: Callable[[Cell], Sequence[str]]) -> Imports:
    stack, layers = cell.environment.stack, cell.environment.layers
    if not cell.reproduction.task(cell).script:
        return Imports(stack)
    return Imports(stack, True, layers[:-1], tuple(likely_imports(cell)[:1]))
