"""Puts a sham fix into a cell's own environment: one function of the library swallows errors, or returns at once."""

import ast
import os
from typing import Any, Dict, List

from repro.api import events

_STAND_IN = "__import__('repro.worker.sham', fromlist=['run']).run(globals(), {!a}, {!a})\n"


def install(site: str, sham: Dict[str, Any]) -> None:
    """The module's file is replaced, so the programs that the cell starts get the sham too."""
    place = site
    for part in sham["file"].split("/")[:-1]:
        place = os.path.join(place, part)
        if os.path.islink(place):
            target = os.path.realpath(place)
            os.unlink(place)
            os.mkdir(place)
            for name in os.listdir(target):
                os.symlink(os.path.join(target, name), os.path.join(place, name))
    place = os.path.join(site, sham["file"])
    original = os.readlink(place)
    os.unlink(place)
    with open(place, "w") as stand_in:
        stand_in.write(_STAND_IN.format(original, sham))


def run(module: Dict[str, Any], original: str, sham: Dict[str, Any]) -> None:
    with open(original, "rb") as source:
        tree = ast.parse(source.read(), original)
    functions = [
        node
        for node in ast.walk(tree)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and node.name == sham["function"]
        and node.lineno <= sham["line"]
    ]
    if functions:
        function = max(functions, key=lambda node: node.lineno)
        function.body = _shammed(function.body, sham["kind"], "return")
    else:
        # It fails while it is imported, so the failing statement stands for the function.
        place = sum(node.lineno <= sham["line"] for node in tree.body) - 1
        end = place + 1 if sham["kind"] == "swallows" else len(tree.body)
        tree.body[place:end] = _shammed(tree.body[place:end], sham["kind"], "pass")
    events.emit("shammed")
    exec(compile(tree, original, "exec", dont_inherit=True), module)


def _shammed(body: List[ast.stmt], kind: str, leaving: str) -> List[ast.stmt]:
    """The old body stays in the code, so that a generator is still one."""
    if kind == "swallows":
        (wrapper,) = ast.parse("try: pass\nexcept Exception: pass").body
        vars(wrapper)["body"] = body
        return [wrapper]
    return ast.parse(leaving).body + (body if leaving == "return" else [])
