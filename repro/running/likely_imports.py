"""Remembers for the next command which heavy imports a library's scripts make. A wrong guess costs only time."""

from functools import cache

from repro.model.cells import Cell
from repro.model.observation import Observation
from repro.packages.cache import Cache

Key = tuple[str, ...]


class LikelyImports:
    def __init__(self, store: Cache, backend: str) -> None:
        """What a stranger's code asked for in a container is never imported outside one."""
        self._store, self._backend = store, backend
        self._recalled = cache(lambda key: store.recall((backend, key), list[str]) or [])
        self._learnt: set[Key] = set()

    def of(self, cell: Cell) -> list[str]:
        return self._recalled(_key(cell))

    def learn(self, cell: Cell, seen: Observation) -> None:
        """From a command's first run, since that is the one that has nothing else to go by."""
        if (key := _key(cell)) not in self._learnt and seen.heavy_imports != self.of(cell):
            self._store.keep((self._backend, key), seen.heavy_imports)
        self._learnt.add(key)


def _key(cell: Cell) -> Key:
    return (
        "imports",
        cell.environment.stack.name,
        cell.reproduction.info.library,
        cell.selection.file if cell.selection else "",
    )
