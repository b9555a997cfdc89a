"""What a script prints, with addresses, times and noise set aside."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, reduce
from itertools import takewhile

ANY = "\u2026"
"""Stands for what differs from run to run. Alone on a line, it stands for any number of lines."""
Lines = tuple[str, ...]

_INCIDENTAL = re.compile(
    r"0x[0-9a-fA-F]{6,}|\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d(?:[.,]\d+)?|(?<![\w.])\d+\.\d+\.\d[\w.+]*"
    r"|(?<![\w/)\]])/[\w.-]+/\S+"
    r"|\.\.\."
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# numpy 2 names the type of a scalar, which is no news about the library under test.
_TYPED_SCALAR = re.compile(r"\bnp\.(?:(?:u?int|float)\d+\(([^()]*)\)|(True|False)_)")
_VALUE = re.compile(rf"(\[[^\[\]]*\]|[-+]?\d[\d.]*(?:e[-+]?\d+)?|\b(?:True|False)\b|{ANY})")
_LINE_LIMIT = 2000


def lines_in(text: str, version: str = "") -> Lines:
    """`version` is the subject's, which scripts often print."""
    text = _TYPED_SCALAR.sub(lambda found: found[1] or found[2] or "", _COLOUR.sub("", text))
    text = _INCIDENTAL.sub(ANY, text)
    text = re.sub(rf"(?<![\w.]){re.escape(version)}(?![\w.])", ANY, text) if version else text
    lines = (re.sub(r"(?<=[\[(]) | (?=[\])])", "", " ".join(line.split())) for line in text.splitlines())
    return tuple(_in_order(line[:_LINE_LIMIT]) for line in lines if line)


def steady_part(runs: Sequence[Lines]) -> Lines:
    """Of several runs in one environment."""
    return reduce(_merged, runs)


def agree(one: Lines, other: Lines) -> bool:
    """Whether they differ only where one of them varies."""
    if len(one) == len(other) and all(map(_fits, one, other, strict=True)):
        return True
    return any(_spans(pattern, lines) for pattern, lines in ((one, other), (other, one)))


def place_in(printed: Lines, wanted: Lines) -> int | None:
    """Where the wanted lines follow one another."""
    starts = range(len(printed) - len(wanted) + 1)
    return next((start for start in starts if all(map(_fits, printed[start:], wanted, strict=False))), None)


def has_in_order(printed: Lines, wanted: Lines) -> bool:
    rest = iter(printed)
    return all(any(_fits(line, one) for line in rest) for one in wanted)


def says_something(lines: Lines) -> bool:
    return any(re.search(r"[\w\[({\u2200-\u22ff]", line) for line in lines)


def _in_order(line: str) -> str:
    """A set has no order of its own."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        if (
            line.startswith("{")
            and "\\" not in line
            and isinstance(found := ast.parse(line, mode="eval").body, ast.Set)
        ):
            return "{" + ", ".join(sorted(map(ast.unparse, found.elts))) + "}"
    return line


def _merged(one: Lines, other: Lines) -> Lines:
    if len(one) == len(other):
        return tuple(map(_merged_line, one, other, strict=True))
    start = _common_start(one, other)
    end = _common_start(one[len(start) :][::-1], other[len(start) :][::-1])[::-1]
    return (*(line for line in start if line != ANY), ANY, *(line for line in end if line != ANY))


def _common_start(one: Lines, other: Lines) -> Lines:
    return tuple(line for line, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _merged_line(one: str, other: str) -> str:
    ours, theirs = _VALUE.split(one), _VALUE.split(other)
    if ours[::2] != theirs[::2]:
        return ANY
    return "".join(part if part == counterpart else ANY for part, counterpart in zip(ours, theirs, strict=True))


def _fits(one: str, other: str) -> bool:
    if ANY not in one and ANY not in other:
        return one == other
    ours, theirs = _VALUE.split(one), _VALUE.split(other)
    if len(ours) == len(theirs) and all(a == b or ANY in (a, b) for a, b in zip(ours, theirs, strict=True)):
        return True
    return _covers(one, other) or _covers(other, one)


@cache
def _covers(pattern: str, line: str) -> bool:
    first, *middle = pattern.split(ANY)
    if not middle or not line.startswith(first):
        return False
    end = len(first)
    for part in middle[:-1]:
        if (found := line.find(part, end)) < 0:
            return False
        end = found + len(part)
    return line[end:].endswith(middle[-1])


def _spans(pattern: Lines, lines: Lines) -> bool:
    if ANY not in pattern:
        return False
    start, end = pattern[: pattern.index(ANY)], pattern[::-1][: pattern[::-1].index(ANY)]
    pairs = [*zip(start, lines, strict=False), *zip(end, lines[::-1], strict=False)]
    return len(lines) >= len(start) + len(end) and all(_fits(*pair) for pair in pairs)
