"""Reads a report, and undoes what terminals, logs and Markdown did to its lines."""

import html
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import click

from repro.support.errors import UsageError

SIZE_LIMIT = 4 * 2**20
PREFIX_LIMIT = 200

# Every repeat has a bound, or cannot start again inside its own match. That keeps the time linear.
_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\u001b|\\033|\^\[|\u241b|\ufffd)?\[[0-9;]{1,30}m|\x1b\[[0-9;?]{0,30}[A-Za-z]")
_ENTITY = re.compile(r"&(?:quot|lt|gt|amp|nbsp|#39|#x27|#34);")
_TAG = re.compile(r"</?(?:a|b|code|details|p|pre|summary)(?: [^<>\n]{0,600})?>")
_LINK = re.compile(r"\[([^\[\]\n]{1,400})\]\((?:https?|file|vscode-notebook-cell):[^\s()]{1,600}\)")
_QUOTE = re.compile(r"^[ \t]*+(?:>[ \t]?)++")
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0\u202f\0", "\"\"''   ", "\u200b\ufeff")
_STRING_ESCAPE = re.compile(r"\\([n\\\"'])")
_HEADER = r'File "[^"\n]{1,400}", line \d|(?<!\S)\S{1,400}\.py in [\w<]{0,80}>?\(|File \S{1,400}\.py:\d'
_RUN_TOGETHER = re.compile(
    r'File "[^"\n]{1,400}", line \d{1,7}, in \S{1,200} ++[^\s"\']|(?:\.py in |\.py:\d{1,7}, in ).{0,1500}?-> \d'
)
_LINE_START = re.compile(
    rf"(?<!File )(?={_HEADER}|Traceback \(most|During handling of|The above exception|(?<!\S)-{{1,4}}> \d"
    r"|(?<!\S)[\w.]{0,200}(?:Error|Exception)(?: \(see above for traceback\))?: )"
)
_EXCEPTION_LINE = re.compile(r"\s{0,40}(?:E {1,9})?[\w.]{0,200}(?:Error|Exception|[a-z][A-Z][a-z]{1,40}): ")
_QUOTED_EXCEPTION = re.compile(r"`([\w.]{0,200}(?:Error|Exception): [^`]{1,1000})`[ ,.:][^`]{0,1000}$")
_TOKEN = re.compile(r"\d+|\S")


class Line(NamedTuple):
    text: str
    runs_on: bool = False
    """It was cut from a flattened traceback, so it may go on with what was the next line."""
    is_a_fence: bool = False


def read_report(file: str) -> str:
    """`file` is a path, or "-" for standard input."""
    name = "Standard input" if file == "-" else file
    try:
        with click.open_file(file, "rb") as stream:
            content: bytes = stream.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Name a text file, or - for standard input.") from error
    if len(content) > SIZE_LIMIT:
        raise UsageError(f"{name} is larger than the limit of {SIZE_LIMIT >> 20} MiB. Cut it down to the traceback.")
    return content.decode(json.detect_encoding(content), errors="replace")


def lines_of(report: str) -> Iterator[Line]:
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), _COLOUR.sub("", report))
    text = _LINK.sub(r"\1", _TAG.sub("", text)).translate(_TYPOGRAPHY)
    prefix: list[str] = []
    for pasted in text.splitlines():
        for quoted in _unescaped(pasted):
            line = _without_markup(_QUOTE.sub("", quoted))
            if _RUN_TOGETHER.search(line):
                yield from (Line(part.strip(), runs_on=True) for part in _LINE_START.split(line))
                continue
            before, header, _ = line.partition('File "')
            if header and len(before) <= PREFIX_LIMIT:
                prefix = _TOKEN.findall(before)
            yield Line(_without(prefix, line).strip(), is_a_fence=quoted.strip() == "```")


def _without_markup(line: str) -> str:
    """Backticks within an exception's own line are part of its message. Around one, they end it."""
    if _EXCEPTION_LINE.match(line):
        return line.rstrip().removesuffix(
            "```" if line.count("`") > 2 and "```" in line else "`" * (line.count("`") % 2)
        )
    return _QUOTED_EXCEPTION.sub(r"\1", line).replace("`", "")


def _unescaped(line: str) -> list[str]:
    """A JSON log holds a whole traceback in one string."""
    if "\\n  File " not in line:
        return [line]
    return _STRING_ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], line).split("\n")


def _without(prefix: list[str], line: str) -> str:
    """A logger that put something before a frame puts the same before the next lines, but for its numbers."""
    tokens, end = _TOKEN.finditer(line), 0
    for expected in prefix:
        token = next(tokens, None)
        if token is None or not (token[0] == expected or (token[0].isdigit() and expected.isdigit())):
            return line
        end = token.end()
    return line[end:]
