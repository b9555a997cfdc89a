"""Tells a failure that comes from what the cell lacks: a package, a file, input, or a newer Python."""

import builtins
import importlib
import re
import sys
import warnings
from typing import NamedTuple

from repro.model.observation import Event, Observation, Raised
from repro.model.results import CellResult

_MODULE = re.compile(r"No module named '?(\w+(?:\.\w+)*)")
_PACKAGE = re.compile(
    r"(?i)\b(is|are|was) not installed|\b(pip3?|conda|apt(-get)?) install\b|please install|not been installed"
    r"|No module named|(have you|did you) install"
)
_SYSTEM = re.compile(
    r"(?i)cannot open shared object|version `\w+_[\d.]+' not found|library \S+ not found|cannot connect to \S+ ?$"
    r"|no available (video|audio) device|\$?DISPLAY (environment )?variable|NoSuchDisplay"
    r"|could not connect to display|cannot open display|Failed to open display|GLFW library is not init"
    r"|\bROMs?\b.{0,40}\b(missing|not found|not installed)|open ?gl\b.*\b(context|library)"
    r"|no NVIDIA driver|not compiled with CUDA|no CUDA GPUs|CUDA is not available|\bffmpeg\b.*\b(found|executable)"
)
_GRAPHICS = re.compile(r"(?i)glfw|opengl|pyglet|tkinter|pyqt|pyside|render")
_NETWORK = re.compile(r"name resolution|Name or service not known|Network is unreachable")
REFUSED_WRITE = re.compile(r"Read-only file system|Permission denied|readonly database|unable to open database file")
_ABSENT_NAME = re.compile(
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<attribute>\w+)'"
    r"|'(?P<type>\w+)' object has no attribute '(?P<method>\w+)'"
    r"|cannot import name '(?P<name>\w+)'(?: from '(?P<source>[\w.]+)')?"
)
_NEW_ANNOTATION = re.compile(r"'(type|ABCMeta)' object is not subscriptable|for \|: 'type' and")
# Importing these does something.
_NOT_LOOKED_INTO = ("antigravity", "this", "idlelib", "turtledemo")


class Lack(NamedTuple):
    advice: str
    module: str = ""


NETWORK = Lack("It needs the network. Put what it downloads beside it.")
UNDECLARED = Lack("The test itself imports that, and the project does not declare it.")
_DEVICE = Lack("It needs a system library or a device that the cell lacks.")


def lack_in(event: Event) -> Lack | None:
    """Libraries turn a missing module into an error of their own, so its causes count too."""
    for raised in (event, *event.causes):
        if "AssertionError" not in raised.bases and (found := _MODULE.search(raised.message)):
            return Lack("", found[1])
    for raised in (event, *event.causes):
        text = f"{raised.type}: {raised.message}"
        if _SYSTEM.search(text):
            return _DEVICE
        if _PACKAGE.search(text) or raised.type in ("PackageNotFoundError", "DistributionNotFound"):
            return Lack("It needs another package: name that with --with.")
        if _NETWORK.search(text):
            return NETWORK
        if _is_about_input(raised):
            return Lack("A script gets no arguments and no input: write their values into it.")
    if "FileNotFoundError" in event.bases or re.search(r"No such file or directory|^\S+ not found\.$", event.message):
        return Lack("If the file lies beside the script, list it with --with-file.")
    if REFUSED_WRITE.search(event.message):
        return Lack("A cell may write to its working, home and temporary folders.")
    return None


def is_the_machines_lack(run: CellResult) -> bool:
    """Then the run says nothing about the code, on either side of a change."""
    return run.verdict == "blocked" and any(lack.advice in run.advice for lack in (NETWORK, UNDECLARED, _DEVICE))


def lack_in_crash(seen: Observation) -> Lack | None:
    """Window and graphics libraries abort where there is no screen."""
    in_graphics = any(_GRAPHICS.search(frame.module) for frame in seen.frames[-1:])
    is_an_abort = seen.signal == "SIGABRT" and in_graphics
    return _DEVICE if seen.ending == "signal" and (is_an_abort or _SYSTEM.search(seen.output[-2000:])) else None


def needs_newer_python(event: Event) -> bool:
    """Whether it names a part of the standard library that our own, newer Python has."""
    if "ImportError" in event.bases and (found := _MODULE.search(event.message)):
        return found[1] in sys.stdlib_module_names
    if found := _ABSENT_NAME.search(event.message):
        if found["type"]:
            return hasattr(getattr(builtins, found["type"], None), found["method"])
        # Python 3.6 does not say from which module.
        module = found["module"] or found["source"] or "".join(re.findall(r"from (\S+) import", event.traceback)[-1:])
        return _standard_library_has(module, found["attribute"] or found["name"])
    return event.type == "TypeError" and bool(_NEW_ANNOTATION.search(event.message))


def compiles_here(code: str) -> bool:
    """Then a Python that cannot read it is too old. `ast.parse` tells that of only some syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code.encode(), "script", "exec", dont_inherit=True)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return False
    return True


def _standard_library_has(module: str, name: str) -> bool:
    if module not in sys.stdlib_module_names or module in _NOT_LOOKED_INTO:
        return False
    try:
        return hasattr(importlib.import_module(module), name)
    except ImportError:
        return False


def _is_about_input(raised: Raised) -> bool:
    return (
        (raised.type == "EOFError" and "reading a line" in raised.message)
        or (raised.type == "SystemExit" and raised.message.lower().startswith("usage"))
        or raised.type in ("MissingParameter", "IllegalFlagValueError", "DocoptExit")
    )
