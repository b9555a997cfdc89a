"""Lets out the reported exception where the reporter's code catches it to show it."""

import ast
from collections.abc import Collection

from repro.sources.imports import last_name, syntax_tree

_CATCH_ALL = ("Exception", "BaseException")


def uncaught(code: str, types: Collection[str]) -> tuple[str, list[str]]:
    """The code, and each edit in words. What `pytest.raises` expects stays caught, since that is mostly right."""
    lines, edits = code.split("\n"), []
    handlers = [node for node in ast.walk(syntax_tree(code.encode())) if isinstance(node, ast.ExceptHandler)]
    for handler in sorted(handlers, key=lambda node: -node.lineno):
        if (first := handler.body[0]).lineno > handler.lineno and _shows(handler, types):
            lines.insert(first.lineno - 1, " " * first.col_offset + "raise")
            edits.append(f"added `raise` under `{ast.unparse(handler).partition('\n')[0][:60]}`")
    return "\n".join(lines), edits[::-1]


def _shows(handler: ast.ExceptHandler, types: Collection[str]) -> bool:
    """A handler that falls back on something else, or prints that all is well, is part of the program."""
    caught = {last_name(node) for node in ast.walk(handler.type)} if handler.type else set(_CATCH_ALL)
    nodes = [node for statement in handler.body for node in ast.walk(statement)]
    used = set(map(last_name, nodes))
    prints_it = "print_exc" in used or ("print" in used and not used.isdisjoint([handler.name, "format_exc"]))
    raises = any(isinstance(node, ast.Raise) for node in nodes)
    return prints_it and not raises and not caught.isdisjoint([*types, *_CATCH_ALL])
