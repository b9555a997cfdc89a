"""Lets a forked cell take over imports that a zygote has done, so that it behaves as a new interpreter would.

The zygote imports a module and notes what that added. The cell starts with all of it hidden, and gets it back when it
asks for that module. If it never asks, or has changed something first, the run does not count and is done again."""

import ast
import builtins
import importlib
import os
import sys
import warnings
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

NOTES = "sharing"
"""The file in which a cell tells the supervisor `vouches`, and which module it `takes`, `refuses` or `needs`.
It `overtakes` one if it gets to other native code first, and `keeps` one that no zygote could do for it."""
# An import that brings fewer modules is quicker than a fork.
HEAVY = 20
_ABSENT = object()


class Step(NamedTuple):
    module: str
    added: Dict[str, Any]
    replaced: Dict[str, Any]
    """For each added submodule of a package that was there, what the package held under its name."""
    sought: Set[str]
    """The top-level names that it looked for, found or not."""
    native: Set[str]
    """Of the added modules, the compiled ones."""


class _Listener:
    def find_module(self, name: str, path: Any = None) -> None:
        """Older libraries call this on every finder."""


class _Seeker(_Listener):
    def __init__(self) -> None:
        self.sought: Set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        self.sought.add(name.partition(".")[0])


steps: List[Step] = []


def load(module: str) -> List[str]:
    """In a zygote. Its packages are steps of their own, since a cell may ask for those alone."""
    if module in sys.modules:
        raise ImportError("an earlier import brought it")
    seeker, parts = _Seeker(), module.split(".")
    finders: List[Any] = sys.meta_path
    finders.insert(0, seeker)
    for name in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        before = {
            key: dict(contents_of(one)) if "__path__" in contents_of(one) else {} for key, one in sys.modules.items()
        }
        importlib.import_module(name)
        added = {key: one for key, one in sys.modules.items() if key not in before}
        places = {key: key.rpartition(".") for key in added}
        replaced = {key: before[home].get(last, _ABSENT) for key, (home, _, last) in places.items() if home in before}
        native = {key for key, one in added.items() if _is_native(one)}
        steps.extend([Step(name, added, replaced, seeker.sought, native)] if name in added else [])
    finders.remove(seeker)
    if _thread_count() > 1:
        raise RuntimeError("the import started a thread, which a fork would lose")
    return sorted(seeker.sought)


def note(folder: str, words: str) -> None:
    notes = os.open(os.path.join(folder, NOTES), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    os.write(notes, words.encode() + b"\n")
    os.close(notes)


class Finder(_Listener):
    """In a cell. It hands out what is hidden, and tells which other imports would be worth sharing."""

    def __init__(self, folder: str, own_modules: List[str], outputs: Dict[str, List[str]]) -> None:
        self._folder, self._work = folder, os.path.join(folder, "work", "")
        self._own, self._outputs, self._pid = own_modules, outputs, os.getpid()
        self._state, self._path = _state(), list(sys.path)
        self._shared = dict(sys.modules)
        self._hidden = {name: step for step in steps for name in step.added}
        self._importing, self._count, self._is_shareable = "", 0, False
        self._native_steps = [step.module for step in steps if step.native]
        self._known = set(sys.modules)
        self._threads, self._enclosing, self._keeps_native_code = 0, "", False
        self._first_statements: Dict[str, int] = {}
        self._attributes: Dict[str, Tuple[Dict[str, Any], str]] = {}
        for step in reversed(steps):
            for name in step.added:
                sys.modules.pop(name, None)
            for name, former in step.replaced.items():
                home, _, last = name.rpartition(".")
                contents = contents_of(self._shared.get(home))
                if contents.get(last, _ABSENT) is step.added[name]:
                    self._attributes[name] = (contents, last)
                    contents[last] = former
                    if former is _ABSENT:
                        del contents[last]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        if name in self._hidden:
            contents = contents_of(self._hidden[name].added[name])
            loader: Any = self
            spec = ModuleSpec(name, loader, origin=contents.get("__file__"))
            spec.submodule_search_locations = contents.get("__path__")
            return spec
        # The script may have replaced what this calls, and must not fail by that.
        with suppress(Exception):
            self._count_import(name, _callers())
        return None

    def _count_import(self, name: str, frames: List[FrameType]) -> None:
        if any(one.f_code.co_name == "_find_and_load" and one.f_locals["name"] == self._importing for one in frames):
            self._count += 1
            if self._count == HEAVY and self._is_shareable:
                note(self._folder, "needs " + self._importing)
        elif not self._is_own(name.partition(".")[0]):
            self._look_for_native_code()
            self._importing, self._count, self._is_shareable = name, 0, not self._follows_own_code(frames)
            self._threads, self._enclosing = _thread_count(), _outermost_import(frames)

    def _look_for_native_code(self) -> None:
        """The order in which libraries are loaded decides which copy of a symbol they get, and so it must be kept."""
        loaded = set(sys.modules) - self._known
        self._known |= loaded
        if any(_is_native(sys.modules.get(name)) for name in loaded):
            if self._count < HEAVY and self._is_shareable:
                self._count = HEAVY
                note(self._folder, "needs " + self._importing)
            self._overtake(self._native_steps)
            # Once the enclosing import has ended, a new thread may be the script's doing.
            has_a_thread = self._enclosing == _outermost_import(_callers()) and _thread_count() > self._threads
            # A fork would lose the thread, and shared native code would be loaded before that import.
            self._keeps_native_code = self._keeps_native_code or has_a_thread
            for module in [self._importing, *self._native_steps] if self._keeps_native_code else []:
                note(self._folder, "keeps " + module)

    def _overtake(self, modules: List[str]) -> None:
        for module in modules:
            note(self._folder, "overtakes " + module)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        """Python takes what it then finds in `sys.modules`."""
        name = placeholder.__name__
        step = self._hidden[name]
        del sys.modules[name]
        # TensorFlow 1.15 has its packages under two names.
        folders = contents_of(sys.modules.get(name.rpartition(".")[0])).get("__path__")
        is_whole = name == step.module or bool(
            folders and folders is contents_of(step.added[step.module]).get("__path__")
        )
        given = [other for other in step.added if is_whole or (other + ".").startswith(name + ".")]
        self._look_for_native_code()
        if step.module in self._native_steps and step.native.intersection(given):
            self._overtake(self._native_steps[: self._native_steps.index(step.module)])
        if is_whole:
            self._take(step)
        for other in given:
            self._hidden.pop(other, None)
            sys.modules[other] = step.added[other]
            contents, last = self._attributes.pop(other, ({}, ""))
            contents[last] = step.added[other]

    def _take(self, step: Step) -> None:
        frames = _callers()
        self._native_steps = [module for module in self._native_steps if module != step.module]
        if self._follows_own_code(frames) or not self._is_unchanged(step):
            note(self._folder, "refuses " + step.module)
            if os.getpid() == self._pid:
                os._exit(0)
        if step.module in self._outputs:
            note(self._folder, "takes " + step.module)
            for stream, text in zip((sys.stdout, sys.stderr), self._outputs[step.module]):
                stream.write(text)

    def _is_own(self, top: str) -> bool:
        return top in self._own or _holds_code(top) or os.path.exists(top + ".py")

    def _is_unchanged(self, step: Step) -> bool:
        """Whether the import would go as it went in the zygote."""
        folders = [folder or "." for folder in sys.path if folder not in self._path]
        is_shadowed = any(
            self._may_shadow(os.path.join(folder, name))
            for folder in filter(os.path.isdir, folders)
            for name in _importable(folder)
            if name.partition(".")[0] in step.sought
        )
        is_planted = any(
            sys.modules.get(name, _ABSENT) not in (_ABSENT, self._shared.get(name, _ABSENT)) for name in step.sought
        )
        homes = (sys.modules.get(getattr(finder, "__module__", "")) for finder in sys.meta_path)
        has_own_hook = any(str(contents_of(home).get("__file__")).startswith(self._work) for home in homes)
        return _state() == self._state and not (is_shadowed or is_planted or has_own_hook)

    def _may_shadow(self, path: str) -> bool:
        """A folder with no code, such as one of logs, is imported only where no module has its name."""
        is_a_module = bool(contents_of(self._shared.get(os.path.basename(path))).get("__file__"))
        return not (os.path.isdir(path) and is_a_module) or _holds_code(path)

    def _follows_own_code(self, frames: List[FrameType]) -> bool:
        """Whether the user's own file imports it after it has done something else, which may be meant to change it."""
        return any(
            frame.f_code.co_filename.startswith(self._work)
            and "importlib" in inner.f_code.co_filename
            and frame.f_lineno >= self._first_statement(frame.f_code.co_filename)
            for inner, frame in zip(frames, frames[1:])
        )

    def _first_statement(self, path: str) -> int:
        """The line of the first that is neither an import nor the docstring."""
        if path not in self._first_statements:
            with open(path, "rb") as source, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse(source.read()).body
            # Not `ast.get_docstring`, which imports.
            body = body[any(isinstance(node, ast.Expr) and not hasattr(node.value, "func") for node in body[:1]) :]
            others = [node.lineno for node in body if not isinstance(node, (ast.Import, ast.ImportFrom))]
            self._first_statements[path] = min(others, default=sys.maxsize)
        return self._first_statements[path]


def _is_native(module: Any) -> bool:
    """Python's own extensions do not count."""
    path = str(contents_of(module).get("__file__"))
    return path.endswith(".so") and "/lib-dynload/" not in path


def _outermost_import(frames: List[FrameType]) -> str:
    return next((str(one.f_locals["name"]) for one in frames[::-1] if one.f_code.co_name == "_find_and_load"), "")


def _thread_count() -> int:
    return len(os.listdir("/proc/self/task"))


def _callers() -> List[FrameType]:
    """The innermost first."""
    frames = [sys._getframe(2)]
    while frames[-1].f_back:
        frames.append(frames[-1].f_back)
    return frames


def _state() -> object:
    """What imports are known to depend on. pytest keeps the running test in variables of its own."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    strict = [one for one in warnings.filters if one[0] == "error" and one[2].__module__ == "builtins"]
    return variables, strict, builtins.__import__


def _holds_code(folder: str) -> bool:
    return any(name.endswith((".py", ".pyc", ".so")) for _, _, names in os.walk(folder) for name in names)


def _importable(folder: str) -> List[str]:
    names = os.listdir(folder)
    return [name for name in names if name.endswith((".py", ".so")) or os.path.isdir(os.path.join(folder, name))]


def contents_of(module: Any) -> Dict[str, Any]:
    """Not `vars` or `getattr`, which make a lazy module import things."""
    try:
        contents: Dict[str, Any] = object.__getattribute__(module, "__dict__")
    except AttributeError:
        return {}
    return contents if isinstance(contents, dict) else {}
