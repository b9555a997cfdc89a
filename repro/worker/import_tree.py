"""Chooses the zygote for a cell that must behave as a new interpreter. Each node has done one more import."""

import json
import threading
import time
from collections import OrderedDict
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from repro.worker import sharing
from repro.worker.zygote_pool import Zygote

# Past this, the imports are too small a part of the run to risk doing it twice.
LONG_SECONDS = 15
SILENCE_SECONDS = 0.25
Job = Dict[str, Any]
Origins = Dict[str, List[str]]
Notes = List[Tuple[str, str]]


class Node(Zygote):
    def __init__(self, parent: Optional["Node"], module: str, job: Job, origins: Origins) -> None:
        super().__init__()
        self.parent, self.module, self.job, self.origins = parent, module, job, origins
        self.children: List[Node] = []

    def suits(self, job: Job, origins: Origins) -> bool:
        """Whether its import would go the same way in that environment. Of one that failed, too little is known."""
        if self.control is None:
            return bool(self.job["layers"][:-1] == job["layers"][:-1])
        return all(self.origins.get(name) == origins.get(name) for name in ["", *self.modules])


class ImportTree:
    def __init__(self, bare: Zygote, is_heavy: bool, capacity: int) -> None:
        """On a stack that `is_heavy`, sharing is worth it from the first cell on."""
        self._bare, self._is_heavy, self._capacity = bare, is_heavy, capacity
        self._roots: List[Node] = []
        self._leaves: OrderedDict[Node, None] = OrderedDict()
        self._imports: Dict[str, List[str]] = {}
        """What a reproduction has asked for, in one environment or in the last."""
        self._settled: Set[str] = set()
        self._vouched: Dict[str, bool] = {}
        self._scouts: Dict[str, Path] = {}
        self._dependencies: Set[Tuple[str, ...]] = set()
        self._lock = threading.Lock()

    def is_witnessed(self, job: Job) -> bool:
        return bool(job["seed"]) and _key(job) not in self._vouched

    @contextmanager
    def path_for(self, job: Job, origins: Origins, folder: Path) -> Iterator[List[Node]]:
        """The zygotes down to the one that forks the cell. Empty if it needs a new interpreter."""
        path: List[Node] = []
        try:
            for module in self._expected(job, folder):
                if module.partition(".")[0] not in job["unshared"]:
                    self._extend(path, module, job, origins)
            yield path if len(path) > 1 else []
        finally:
            with self._lock:
                if self._scouts.get(job["name"]) == folder:
                    del self._scouts[job["name"]]
                for node in path:
                    node.users -= 1
                self._evict()

    def accepts(self, job: Job, notes: Notes, ending: str, seconds: float) -> bool:
        """Learns from a run. False if it cannot stand for one in a new interpreter, and must be done again."""
        key, asked = _key(job), _wanted(notes, "takes", "needs")
        # A module's packages are imported with it, and may be the ones that hold the native code.
        faulted = [f"{module}." for module in _named(notes, "refuses", "overtakes")]
        is_whole = not faulted and set(job["taken"]) <= set(_named(notes, "takes"))
        with self._lock:
            if ending != "exit" or seconds > LONG_SECONDS:
                self._imports[key] = []
                self._settled.add(key)
            elif not is_whole and key in self._settled:
                # Fewer each time, so that the attempts come to an end.
                kept = [one for one in job["taken"] if one in asked and not f"{one}.".startswith(tuple(faulted))]
                self._imports[key] = kept if len(kept) < len(job["taken"]) else []
            elif not is_whole:
                self._imports[key] = asked
                self._settled.add(key)
            elif key not in self._settled:
                self._imports[key] = self._imports[job["name"]] = worth_sharing(job, notes)
            # A crash or a hang may come from the fork itself.
            is_sound = is_whole and ending == "exit"
            if job["taken"] and job["seed"] and is_sound:
                vouches = ("vouches", "") in notes or not job["is_witnessed"]
                # Another repeat may have been found wanting while this one ran.
                is_sound = self._vouched[key] = vouches and self._vouched.get(key, True)
        return is_sound or not job["taken"]

    def _expected(self, job: Job, folder: Path) -> Iterable[str]:
        key, name, dependencies = _key(job), job["name"], tuple(job["layers"][:-1])
        with self._lock:
            is_worth_it = self._is_heavy or dependencies in self._dependencies
            self._dependencies.add(dependencies)
            if not is_worth_it or (job["seed"] and self._vouched.get(key) is False):
                return []
            if key in self._imports or job["likely_imports"] or name in self._imports:
                return self._imports.get(key, job["likely_imports"] or self._imports.get(name, []))
            if name in self._scouts and self._is_heavy:
                return self._following(name, self._scouts[name])
            self._scouts[name] = folder
        return []

    def _following(self, name: str, scout: Path) -> Iterator[str]:
        """The first cell's imports, while it does them on another core."""
        given: List[str] = []
        deadline = time.monotonic() + 4 * SILENCE_SECONDS
        while time.monotonic() < deadline:
            has_ended = self._scouts.get(name) != scout
            needed = self._imports.get(name, []) if has_ended else _named(notes_in(scout), "needs")
            for module in [module for module in needed if module not in given]:
                given.append(module)
                yield module
                deadline = time.monotonic() + SILENCE_SECONDS
            if has_ended:
                return
            time.sleep(0.02)

    def _extend(self, path: List[Node], module: str, job: Job, origins: Origins) -> None:
        for name in [module] if path else ["", module]:
            node = self._child(path[-1] if path else None, name, job, origins)
            # What is under test, or differs between the two sides, is imported anew by each cell.
            if node.control is None or node.modules.intersection(job["unshared"]):
                with self._lock:
                    node.users -= 1
                return
            path.append(node)

    def _child(self, parent: Optional[Node], module: str, job: Job, origins: Origins) -> Node:
        siblings, unsuitable = parent.children if parent else self._roots, []
        while True:
            with self._lock:
                node = next((one for one in siblings if one.module == module and one not in unsuitable), None)
                if node is None:
                    node = Node(parent, module, job, origins)
                    siblings.append(node)
                node.users += 1
                self._leaves[node] = None
                self._leaves.move_to_end(node)
            is_at_home = parent is not None and parent.job["layers"] == node.job["layers"]
            kind, moved = "step" if parent else "new", None if is_at_home else node.job
            node.start(parent or self._bare, [module], job["timeout"], moved, kind)
            if node.suits(job, origins):
                return node
            unsuitable.append(node)
            with self._lock:
                node.users -= 1

    def _evict(self) -> None:
        """The branches that were used longest ago."""
        while True:
            leaves = [one for one in self._leaves if one.control and not any(child.control for child in one.children)]
            idle = [one for one in leaves if not one.users]
            if len(leaves) <= self._capacity or not idle:
                return
            for node in [*idle[0].children, idle[0]]:
                (node.parent.children if node.parent else self._roots).remove(node)
                del self._leaves[node]
                node.retire()


def worth_sharing(job: Job, notes: Notes) -> List[str]:
    """Those that it took come first, in the order that has a branch already."""
    return list(dict.fromkeys([*job["taken"], *_wanted(notes, "needs")]))


def _wanted(notes: Notes, *words: str) -> List[str]:
    return [module for module in _named(notes, *words) if ("keeps", module) not in notes]


def _named(notes: Notes, *words: str) -> List[str]:
    return list(dict.fromkeys(module for word, module in notes if word in words))


def _key(job: Job) -> str:
    return json.dumps(
        [job[field] for field in ("name", "layers", "hides", "params", "control", "arguments", "unshared")]
    )


def notes_in(folder: Path) -> Notes:
    with suppress(OSError):
        lines = (folder / sharing.NOTES).read_text().split("\n")[:-1]
        return [line.partition(" ")[::2] for line in lines]
    return []
