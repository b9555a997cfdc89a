"""Fits foreign text into 100 columns, as plain text or as Markdown, so that it stays text in both."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from repro.support.text import inert, one_line

# `inert` may add a space to a line after it is wrapped.
WIDTH = 99
TEXT_LIMIT = 1000
_LABEL_WIDTH, _COLUMN_WIDTH = 56, 36
_ZERO_WIDTH_SPACE = "\u200b"
# GitHub finds mentions, references, addresses and emoji after it has undone escapes, so they must be broken.
_LINKED = re.compile(r"[@#](?=\S)|(?i:gh-(?=\d)|www(?=\.))|:(?=//|[\w+-]{1,40}:)")
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+=#]|:-))")

Escape = Callable[[str], str]


def markdown_text(text: str) -> str:
    """One line of Markdown that shows the text as it is, wherever it stands, and links or notifies nothing."""
    return markdown_line(markdown_word(one_line(text)))


def markdown_word(text: str) -> str:
    text = _LINKED.sub(lambda found: found[0] + _ZERO_WIDTH_SPACE, text)
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)


def markdown_line(escaped: str) -> str:
    """Keeps the start of a line from opening a list, a heading or a rule."""
    return _BLOCK_START.sub(r"\1\\", escaped)


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def words_of(text: str, width: int, escape: Escape = str) -> list[str]:
    """Escaped words, none wider than `width`. Text past the limit is cut."""
    text = one_line(text)
    if len(text) > TEXT_LIMIT:
        # Half a version would read as another version.
        text = re.sub(r" \S{0,40}$", "", text[:TEXT_LIMIT]) + " ..."
    return [piece for word in text.split() for piece in _pieces(word, width, escape)]


def fill(words: Sequence[str], width: int) -> list[str]:
    lines: list[str] = []
    for word in words:
        if lines and width_of(lines[-1]) + 1 + width_of(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def wrap(text: str, width: int, escape: Escape = str) -> list[str]:
    return fill(words_of(text, width, escape), width)


def aligned(row: Sequence[str], widths: Sequence[int], escape: Escape = str) -> list[list[str]]:
    """The lines of one row, as padded cells. A long cell continues on the next line."""
    wrapped = [wrap(text, width, escape) or [""] for text, width in zip(row, widths, strict=True)]
    return [
        [text + " " * (width - width_of(text)) for text, width in zip(line, widths, strict=True)]
        for line in zip_longest(*wrapped, fillvalue="")
    ]


def natural_widths(rows: Sequence[Sequence[str]], escape: Escape = str) -> list[int]:
    return [max(3, *(width_of(escape(one_line(text))) for text in set(column))) for column in zip(*rows, strict=True)]


def shrunk(widths: Sequence[int], room: int) -> list[int]:
    """The widest columns give way until all fit."""
    cap = next(cap for cap in range(room, 0, -1) if sum(min(width, cap) for width in widths) <= room)
    return [min(width, cap) for width in widths]


def panels(rows: Sequence[Sequence[str]], gap: int, escape: Escape = str) -> Iterator[tuple[list[int], list[int]]]:
    """Splits a wide grid into parts that each repeat the first column. Gives their columns and widths."""
    first, *others = natural_widths(rows, escape)
    others = [min(width, _COLUMN_WIDTH) for width in others]
    room = WIDTH - gap - 1
    label = min(first, max(_LABEL_WIDTH, room - sum(others) - gap * len(others)))
    columns, widths = [0], [label]
    for number, width in enumerate(others, 1):
        if sum(widths) + gap * len(widths) + width > room:
            yield columns, widths
            columns, widths = [0], [label]
        columns.append(number)
        widths.append(width)
    yield columns, widths


def finished(lines: Sequence[str]) -> str:
    """Wrapping can bring a workflow command to the start of a line, so lines are made inert last."""
    return "\n".join(inert(line.rstrip()) for line in lines)


def _pieces(word: str, width: int, escape: Escape) -> list[str]:
    escaped = escape(word)
    if width_of(escaped) <= width or len(word) == 1:
        return [escaped]
    half = len(word) // 2
    return _pieces(word[:half], width, escape) + _pieces(word[half:], width, escape)
