"""Remembers the heavy imports of a script, for its next run and the next command. A wrong guess costs only time."""

from repro.model.cells import Cell
from repro.model.observation import Observation
from repro.packages.cache import Cache

Key = tuple[object, ...]


class LikelyImports:
    def __init__(self, store: Cache, backend: str) -> None:
        """What a stranger's code asked for in a container is never imported outside one."""
        self._store, self._backend = store, backend
        self._recalled: dict[Key, list[str] | None] = {}
        self._learnt: dict[Key, list[str]] = {}

    def of(self, cell: Cell) -> list[str]:
        guesses = (self._learnt.get(key) or self._recall(key) for key in self._keys(cell))
        return next(filter(None, guesses), [])

    def learn(self, cell: Cell, seen: Observation) -> None:
        """A command's first run is the one to keep, since the next command's first has nothing else to go by."""
        for key in self._keys(cell):
            if key not in self._learnt and seen.heavy_imports != (self._recall(key) or []):
                self._store.keep(key, seen.heavy_imports)
            self._learnt[key] = seen.heavy_imports

    def _recall(self, key: Key) -> list[str] | None:
        if key not in self._recalled:
            self._recalled[key] = self._store.recall(key, list[str])
        return self._recalled[key]

    def _keys(self, cell: Cell) -> list[Key]:
        """The likest run first: of this reproduction on this revision, on another, and of any on the library."""
        environment, layers = cell.environment, tuple(layer.sha256 for layer in cell.environment.layers)
        file = cell.selection.file if cell.selection else ""
        library = ("imports", self._backend, environment.stack.name, cell.reproduction.info.library, file)
        return [(*library, cell.name, layers), (*library, cell.name, layers[:-1]), library]
