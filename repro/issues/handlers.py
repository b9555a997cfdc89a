"""Lets out the reported exception where the reporter's code catches it to show it."""

import ast
from collections.abc import Collection

from repro.sources.imports import last_name, syntax_tree

_CATCH_ALL = ("Exception", "BaseException")


def uncaught(code: str, types: Collection[str]) -> tuple[str, list[str]]:
    """The code, and each edit in words."""
    lines, edits = code.split("\n"), []
    nodes = [node for node in ast.walk(syntax_tree(code.encode())) if isinstance(node, ast.ExceptHandler | ast.With)]
    for node in sorted(nodes, key=lambda node: -node.lineno):
        first, header = node.body[0], ast.unparse(node).partition("\n")[0][:60]
        if first.lineno == node.lineno:
            continue
        if isinstance(node, ast.ExceptHandler) and _shows(node, types):
            lines.insert(first.lineno - 1, " " * first.col_offset + "raise")
            edits.append(f"added `raise` under `{header}`")
        elif isinstance(node, ast.With) and _expects(node, types):
            lines[node.lineno - 1 : first.lineno - 1] = [" " * node.col_offset + "if True:"]
            edits.append(f"left out `{header}`")
    return "\n".join(lines), edits[::-1]


def _shows(handler: ast.ExceptHandler, types: Collection[str]) -> bool:
    """A handler that falls back on something else is part of the program."""
    caught = {last_name(node) for node in ast.walk(handler.type)} if handler.type else set(_CATCH_ALL)
    text = "\n".join(map(ast.unparse, handler.body))
    return not caught.isdisjoint([*types, *_CATCH_ALL]) and "print" in text and "raise" not in text


def _expects(block: ast.With, types: Collection[str]) -> bool:
    match block.items:
        case [ast.withitem(ast.Call(called, [caught, *_]), None)]:
            return last_name(called) == "raises" and last_name(caught) in types
    return False
