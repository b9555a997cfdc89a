"""Makes code print the values that its reporter saw at a prompt or in a notebook."""

import ast
import re

from repro.issues.remarks import states_a_wrong_value, tells_a_value
from repro.issues.sessions import last_value
from repro.sources.imports import syntax_tree

Edited = tuple[str, list[str]]
"""The code, and each edit in words."""
_WAYS = ("__repr__", "_repr_html_", "_repr_latex_", "_repr_png_")
_ECHO = re.compile(r"(?m)^print\(repr\((.*)\)\)(\s*#.*)?$")


def with_values_printed(code: str, has_output: bool) -> Edited:
    """For code that prints nothing by itself, or has the value in a comment."""
    written, edits = code.encode().split(b"\n"), list[str]()
    lines, body = list(written), syntax_tree(code.encode()).body
    for node in reversed(body):
        text, last, end = ast.unparse(node), (node.end_lineno or 1) - 1, node.end_col_offset or 0
        comment = written[last][end:].decode().partition("#")[2].strip()
        below = b"".join(written[last + 1 : last + 2]).decode()
        if _keeps_a_result(node) and states_a_wrong_value(comment) and node.col_offset == 0:
            name = text.partition(" ")[0]
            lines[last] = lines[last][:end] + f"\nprint({name})".encode() + lines[last][end:]
            edits.insert(0, f"printed the value of `{name}`")
        if not isinstance(node, ast.Expr) or isinstance(node.value, ast.Constant) or not last_value(text)[1]:
            continue
        is_shown = "print" not in code and (not isinstance(node.value, ast.Call) or (node is body[-1] and has_output))
        if is_shown or tells_a_value(comment) or (below[:1] == "#" and states_a_wrong_value(below[1:].strip())):
            lines[last] = lines[last][:end] + b"))" + lines[last][end:]
            first = lines[node.lineno - 1]
            opening = b"print(repr(" if not isinstance(node.value, ast.Tuple) else b"print(("
            lines[node.lineno - 1] = first[: node.col_offset] + opening + first[node.col_offset :]
            edits.insert(0, f"printed the value of `{text[:60]}`")
    return b"\n".join(lines).decode(), edits


def with_last_value_shown(code: str) -> Edited:
    """In each way that a notebook asks a value for."""
    before, value = last_value(code)
    shown = f"{before}shown = {value}\nfor way in {_WAYS}: getattr(shown, way, str)()\n"
    return (shown, ["showed the last value, as a notebook does"]) if value else (code, [])


def with_printer(code: str, printer: str) -> str:
    """In place of `repr`."""
    return _ECHO.sub(lambda found: printer.format(found[1]) + (found[2] or ""), code)


def _keeps_a_result(node: ast.stmt) -> bool:
    is_plain = isinstance(node, ast.Assign) and [type(target) for target in node.targets] == [ast.Name]
    return is_plain and any(isinstance(inner, ast.Call) for inner in ast.walk(node))
