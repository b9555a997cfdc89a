"""The answer about a change or an issue, for the terminal and as a comment. A stranger's text stays text."""

import re
import textwrap
from typing import Literal

import msgspec

from repro.judging.comparison import Outcome
from repro.model.results import CellResult
from repro.reporting.layout import markdown_text
from repro.support.text import inert, one_line

ROWS_SHOWN = 10
TRACEBACK_LINES = 10
# With these, a comment stays far below GitHub's 65,536 characters.
_TEXT_LIMIT, _NAME_LIMIT, _BLOCK_LIMIT, _ITEM_LIMIT = 1200, 150, 3000, 4


class Answer(msgspec.Struct):
    """Plain text in fields. It can be stored, and shown later by someone else."""

    outcome: Outcome | Literal["reproduced", "not reproduced"]
    reason: str
    evidence: str
    rows: list[tuple[str, str, str]]
    failures: list[tuple[str, str]]
    """Each is a title and a block of text."""
    facts: list[tuple[str, str]]
    notes: list[str]
    command: str
    columns: tuple[str, str, str] = ("cell", "base", "head")


def failure_in(run: CellResult) -> str:
    lines = run.traceback.strip("\n").splitlines()
    lines = lines if len(lines) <= TRACEBACK_LINES else ["...", *lines[-TRACEBACK_LINES:]]
    kind = run.detail.partition(" (")[0].partition(": ")[0]
    is_told = any(kind in line for line in lines if not line.startswith(" "))
    return "\n".join(lines if is_told else [*lines, run.detail])


def terminal(summary: Answer) -> str:
    facts = [(summary.outcome, summary.reason), ("evidence", summary.evidence), *summary.facts]
    width = min(_NAME_LIMIT, max((len(name) for name, _, _ in summary.rows), default=0))
    lines = [one_line(f"{name}: {text}") for name, text in facts]
    between = " -> " if summary.columns[1] == "base" else "  "
    lines += [
        f"  {one_line(name):{width}}  {between.join(map(one_line, filter(None, rest)))}" for name, *rest in summary.rows
    ]
    lines += blocks(summary.failures)
    return "\n".join([*lines, *map(one_line, [*summary.notes, f"repeat it: {summary.command}"])])


def blocks(texts: list[tuple[str, str]]) -> list[str]:
    return [f"{one_line(title)}:\n{textwrap.indent(inert(text[-_BLOCK_LIMIT:]), '  ')}" for title, text in texts]


def comment(summary: Answer) -> str:
    parts = [f"**{summary.outcome}**: {_text(summary.reason)}", f"Evidence: {_text(summary.evidence)}."]
    table = [summary.columns, *summary.rows[:ROWS_SHOWN]]
    header, *rows = (f"| {' | '.join(_text(text, _NAME_LIMIT) for text in row)} |" for row in table)
    parts += ["\n".join([header, "|---|---|---|", *rows])] if rows else []
    parts += [f"{_title(title)}\n\n{_fenced(text)}" for title, text in summary.failures[:_ITEM_LIMIT]]
    parts.append("\n".join(f"- {_title(name)} {_text(text)}" for name, text in summary.facts[:_ITEM_LIMIT]))
    parts += [_text(note, 2 * _NAME_LIMIT) for note in summary.notes[:_ITEM_LIMIT]]
    return "\n\n".join(filter(None, [*parts, f"To repeat it:\n\n{_fenced(summary.command)}"])) + "\n"


def _text(text: str, limit: int = _TEXT_LIMIT) -> str:
    return markdown_text(text if len(text) <= limit else f"{text[:limit]}...")


def _title(text: str) -> str:
    return _text(f"{text[:1].upper() + text[1:]}:", _NAME_LIMIT)


def _fenced(text: str) -> str:
    """With more backticks than the text has in a row, so that it cannot end the block."""
    text = inert(text[-_BLOCK_LIMIT:])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
