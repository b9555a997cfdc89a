"""Forks of one zygote have one hash seed, and start from the same random states. Repeats must not rest on that."""

import pickle
import random
import sys
from types import CodeType
from typing import Any, List

from repro.worker import hash_order, sharing, tracing

_GENERATORS = ("Random", "RandomState", "Generator")


def reseed(modules: List[str]) -> None:
    """From the system's entropy, as a new interpreter does. Called while the shared modules are still in view."""
    for module in [random, *(sys.modules[name] for name in modules if name in sys.modules)]:
        module.seed()


class Witness:
    """Watches one repeat, to tell whether the later ones may be forks too."""

    def __init__(self, work: str, own_modules: List[str], reseeded: List[str]) -> None:
        self._ran: List[CodeType] = []
        self._generators = [
            value
            for step in sharing.steps
            for name, module in step.added.items()
            if not any((name + ".").startswith(known + ".") for known in ["random", *reseeded])
            for value in list(sharing.contents_of(module).values())
            if type(value).__name__ in _GENERATORS and "random" in type(value).__module__.split(".")
        ]
        known = [sharing.contents_of(sys.modules.get(name)).get("seed") for name in ["random", *reseeded]]
        self._generators = [
            one for one in self._generators if not any(one is getattr(seed, "__self__", None) for seed in known)
        ]
        self._states = self._current_states()
        self._tracer = tracing.Tracer(
            lambda path: path.startswith(work) or tracing.in_modules(path, own_modules), self._ran.append
        )

    def vouches(self) -> bool:
        is_whole = self._tracer.saw_all
        sys.settrace(None)
        return is_whole and self._current_states() == self._states and not hash_order.may_matter(self._ran)

    def _current_states(self) -> List[Any]:
        return [pickle.dumps(one) for one in self._generators]
