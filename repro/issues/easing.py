"""Edits that let a reporter's code end soon on a machine with no screen, keyboard or GPU."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from repro.sources.imports import last_name, syntax_tree

ROUNDS = 1000
_LONG = 5000
_TRAINS = ("learn", "train", "fit")
_COUNTS_STEPS = re.compile(r"(?i)total_\w*steps|(\w+_)?time_?steps")
_STARTS_PROCESSES = re.compile(r"(?i)subprocv|multiproc|processpool|num_cpus|\b(spawn|forkserver)\b")
_WAITS = ("waitKey", "destroyAllWindows", "input")


class _Edit(NamedTuple):
    node: ast.expr | ast.stmt
    text: str
    why: str


def eased(code: str) -> tuple[str, list[str]]:
    """The code, and each edit in words."""
    lines, words, start = code.encode().splitlines(keepends=True), [], (len(code), 0)
    names_a_mode = "render_mode" in code
    found = [edit for node in ast.walk(syntax_tree(code.encode())) for edit in _edits(node, names_a_mode)]
    for node, text, why in sorted(found, key=lambda edit: (edit.node.lineno, edit.node.col_offset), reverse=True):
        first, last, end = node.lineno - 1, (node.end_lineno or 0) - 1, node.end_col_offset or 0
        if (last, end) <= start:
            start = (first, node.col_offset)
            old = ast.unparse(node).partition("\n")[0][:60]
            lines[first : last + 1] = [lines[first][: node.col_offset] + text.encode() + lines[last][end:]]
            words.append(f"replaced `{old}` with `{text}`, {why}")
    if _STARTS_PROCESSES.search(code) and not re.search("__name__|__file__|__future__", code):
        lines.insert(0, b"del __file__\n")
        words.append("added `del __file__`, so that child processes do not run the code again, as in a notebook")
    return b"".join(lines).decode(), list(dict.fromkeys(reversed(words)))


def _edits(node: ast.AST, names_a_mode: bool) -> Iterator[_Edit]:
    if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value and not _leaves(node):
        header = ast.Name("while " + ast.unparse(node.test), lineno=node.lineno, col_offset=node.col_offset)
        header.end_lineno, header.end_col_offset = node.test.end_lineno, node.test.end_col_offset
        yield _Edit(header, f"for _ in range({ROUNDS})", "so that it ends")
    elif isinstance(node, ast.For) and isinstance(node.iter, ast.Call):
        if _name(node.iter) == "count" and not node.iter.args and not _leaves(node):
            yield _Edit(node.iter, f"range({ROUNDS})", "so that it ends")
        elif _name(node.iter) == "range" and len(node.iter.args) == 1:
            yield from _shortened(node.iter.args[0])
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        shows = _name(node.value) == "render" and (not names_a_mode or "'human'" in ast.unparse(node))
        # A plot's `imshow` only draws. OpenCV's opens a window, whose title comes first.
        shows = shows or (_name(node.value) == "imshow" and len(node.value.args) == 2)
        if shows or _name(node.value) in _WAITS:
            yield _Edit(node, "pass", "since there is no screen or keyboard")
    elif isinstance(node, ast.Call) and _name(node) in _TRAINS and node.args:
        yield from _shortened(node.args[0])
    elif isinstance(node, ast.Assign | ast.keyword) and _COUNTS_STEPS.fullmatch(
        ast.unparse(node).partition("=")[0].strip()
    ):
        yield from _shortened(node.value)
    elif isinstance(node, ast.keyword) and (node.arg, ast.unparse(node.value)) == ("render_mode", "'human'"):
        yield _Edit(node.value, '"rgb_array"', "since there is no screen")
    elif isinstance(node, ast.Constant) and isinstance(node.value, str) and re.fullmatch(r"cuda(:\d)?", node.value):
        yield _Edit(node, '"cpu"', "since there is no GPU")


def _shortened(count: ast.expr) -> Iterator[_Edit]:
    number = count.args[0] if isinstance(count, ast.Call) and _name(count) == "int" and count.args else count
    if isinstance(number, ast.Constant) and isinstance(number.value, int | float) and number.value >= _LONG:
        yield _Edit(count, str(ROUNDS), "so that it ends soon")


def _name(call: ast.Call) -> str:
    return last_name(call.func)


def _leaves(loop: ast.While | ast.For) -> bool:
    """A loop that waits for its window to close does not."""
    text = ast.unparse(loop)
    has_a_way_out = any(isinstance(node, ast.Break | ast.Return | ast.Yield) for node in ast.walk(loop))
    return has_a_way_out and "QUIT" not in text and "waitKey" not in text
