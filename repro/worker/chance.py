"""Forks of one zygote have one hash seed, and start from the same random states. Repeats must not rest on that."""

import dis
import pickle
import random
import sys
from types import CodeType
from typing import Any, List, Set

from repro.worker import sharing, tracing

_GENERATORS = ("Random", "RandomState", "Generator")
_HASHING = {"set", "frozenset", "hash", "id"}
_MAKES_A_SET = dis.opmap["BUILD_SET"]
_SET_OPERATIONS = ("BINARY_SUBTRACT", "BINARY_AND", "BINARY_OR", "BINARY_XOR", "-", "&", "|", "^")
_ONLY_TESTS = ("COMPARE_OP", "CONTAINS_OP")
_FILLERS = ("PRECALL", "PUSH_NULL", "EXTENDED_ARG", "SET_UPDATE")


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
        return is_whole and self._current_states() == self._states and not may_depend_on_hashes(self._ran)

    def _current_states(self) -> List[Any]:
        return [pickle.dumps(one) for one in self._generators]


def may_depend_on_hashes(ran: List[CodeType]) -> bool:
    """Whether this code uses a hash, an address or a set, other than to test what is in a set."""
    global_sets: Set[str] = set()
    for code in ran:
        has_a_set = _MAKES_A_SET in code.co_code[::2] or frozenset in map(type, code.co_consts)
        steps = _steps(code) if has_a_set or {*_HASHING, "keys"}.intersection(code.co_names) else []
        for step, following, last in zip(steps, steps[1:], [*steps[2:], *steps[-1:]]):
            is_named = step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in _HASHING
            if is_named or step.opname == "BUILD_SET" or type(step.argval) is frozenset:
                is_continued = following.opname.startswith("CALL") if is_named else type(following.argval) is frozenset
                use = last if is_continued else following
                if use.opname == "STORE_NAME":
                    global_sets.add(use.argval)
                elif use.opname not in _ONLY_TESTS:
                    return True
            # An operation on the keys of a dictionary gives a set.
            if "keys" in code.co_names and (step.opname in _SET_OPERATIONS or step.argrepr in _SET_OPERATIONS):
                return True
    for steps in (_steps(code) for code in ran if global_sets.intersection(code.co_names)):
        for step, following in zip(steps, steps[1:]):
            if (
                step.opname.startswith("LOAD")
                and step.argval in list(global_sets)
                and following.opname not in _ONLY_TESTS
            ):
                return True
    return False


def _steps(code: CodeType) -> List[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname not in _FILLERS]
