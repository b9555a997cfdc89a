"""What two states of a library differ in, and whether a run that was traced on one could notice the other."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

_PLAIN_DECORATORS = re.compile(r"property|staticmethod|classmethod|(abc\.)?abstractmethod|\w+\.(setter|getter)")
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Difference(NamedTuple):
    functions: frozenset[str]
    """As `file:function`. A module's own statements, with all that its functions show without being called, are
    `file:<module>`."""
    files: frozenset[str]

    @property
    def is_inside_functions(self) -> bool:
        return not any(place.endswith(":<module>") for place in self.functions)

    def is_reached_by(self, trace: Collection[str]) -> bool:
        return not self.functions.isdisjoint(trace)


def difference(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Difference | None:
    """None if no trace can tell: a file came or went, or one that is not Python changed."""
    changed = {name for name in before if before[name] != after.get(name)}
    if before.keys() != after.keys() or not all(name.endswith(".py") for name in changed):
        return None
    places = set()
    for file in changed:
        old, new = _parts(before[file]), _parts(after[file])
        for name in (name for name in old.keys() | new.keys() if old.get(name) != new.get(name)):
            places.add(f"{file}:{'<module>' if _is_handed_on(name, before) else name}")
    return Difference(frozenset(places), frozenset(changed))


def _parts(source: bytes) -> dict[str, object]:
    """The bodies of its functions by name, and the rest."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except SyntaxError, ValueError, RecursionError:
        return {"<module>": source}
    bodies: dict[str, list[str]] = {}
    for function in _functions(module):
        # Another decorator may compile the function, or run it where no trace sees it.
        if all(_PLAIN_DECORATORS.fullmatch(ast.unparse(one)) for one in function.decorator_list):
            bodies.setdefault(function.name, []).append(ast.dump(function))
            is_a_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))
            function.body = [ast.Expr(ast.Constant(f"{ast.get_docstring(function, clean=False)} {is_a_generator}"))]
    return {**bodies, "<module>": ast.dump(module)}


def _functions(holder: ast.Module | ast.ClassDef) -> Iterator[Function]:
    for node in holder.body:
        if isinstance(node, Function):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node)


def _is_handed_on(function: str, files: Mapping[str, bytes]) -> bool:
    """As an argument. A native thread may then call it, as TensorFlow's do, and that is not traced."""
    argument = re.compile(rb"(?:[(,]\s*|\w=)(?:\w+\.)*%s\s*[,)]" % re.escape(function).encode())
    sources = (content for name, content in files.items() if name.endswith(".py") and function.encode() in content)
    return any(argument.search(re.sub(rb"import \([^)]*\)|import .*", b"", source)) for source in sources)
