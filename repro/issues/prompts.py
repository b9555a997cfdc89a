"""Gives a session that was typed out by hand the prompts that Python would show."""

import ast
import re
from collections.abc import Sequence
from itertools import groupby

from repro.issues.blocks import PROMPT
from repro.sources.imports import syntax_tree

_SHORT_PROMPT = re.compile(r"^\s*>>(?= ?[A-Za-z])")
_MARK = re.compile(r">>>? ")


def with_prompts(lines: Sequence[str]) -> list[str]:
    """People write `>>`, set up a session with plain code, or put the prompt before what the code shows."""
    first = next((place for place, line in enumerate(lines) if PROMPT.match(line) or _MARK.match(line)), None)
    if first is None:
        is_typed_out = lines and _SHORT_PROMPT.match(lines[0])
        return [_SHORT_PROMPT.sub(">>>", line) if is_typed_out else line for line in lines]
    before = syntax_tree("\n".join(lines[:first]).encode()).body
    if not any(isinstance(node, ast.Import | ast.ImportFrom | ast.Call) for one in before for node in ast.walk(one)):
        return [_SHORT_PROMPT.sub(">>>", line) for line in lines]
    if not (isinstance(before[-1], ast.Expr) and _MARK.match(lines[first])) or _goes_on_typing(lines[first:]):
        return [*_typed(lines[:first]), *(_SHORT_PROMPT.sub(">>>", line) for line in lines[first:])]
    session, is_shown = [], False

    def shows(line: str) -> bool:
        nonlocal is_shown
        return (is_shown := bool(_MARK.match(line)) or (is_shown and line[:1].isspace()))

    for is_output, group in groupby(lines, shows):
        some = list(group)
        session += [_MARK.sub("", line, count=1) for line in some] if is_output else _typed(some)
    return session


def _typed(lines: Sequence[str]) -> list[str]:
    return [f"{'...' if place else '>>>'} {line}" for place, line in enumerate("\n".join(lines).strip().split("\n"))]


def _goes_on_typing(lines: Sequence[str]) -> bool:
    """Whether a marked line is a statement, or has its own output below it."""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        if _MARK.match(line):
            body = syntax_tree(_MARK.sub("", line, count=1).encode()).body
            has_output = below[:1].strip() and not _MARK.match(below)
            if has_output or any(isinstance(node, ast.Assign | ast.Import | ast.ImportFrom) for node in body):
                return True
    return False
