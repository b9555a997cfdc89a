"""The answer of `check`, for the terminal and as a comment. Every field may be a stranger's, and stays text."""

import re
import textwrap

from repro.reporting.check_summary import ROWS_SHOWN, CheckSummary
from repro.reporting.layout import markdown_text
from repro.support.text import inert, one_line

# With these, a comment stays far below GitHub's 65,536 characters.
_TEXT_LIMIT, _NAME_LIMIT, _BLOCK_LIMIT, _ITEM_LIMIT = 1200, 150, 3000, 4


def terminal(summary: CheckSummary) -> str:
    facts = [(summary.outcome, summary.reason), ("evidence", summary.evidence), *summary.facts]
    width = min(_NAME_LIMIT, max((len(name) for name, _, _ in summary.rows), default=0))
    lines = [one_line(f"{name}: {text}") for name, text in facts]
    lines += [f"  {one_line(name):{width}}  {before} -> {after}" for name, before, after in summary.rows]
    lines += [f"{title}:\n{textwrap.indent(inert(text[-_BLOCK_LIMIT:]), '  ')}" for title, text in summary.failures]
    return "\n".join([*lines, *map(one_line, [*summary.notes, f"repeat it: {summary.command}"])])


def comment(summary: CheckSummary) -> str:
    blocks = [f"**{summary.outcome}**: {_text(summary.reason)}", f"Evidence: {_text(summary.evidence)}."]
    if rows := [f"| {' | '.join(_text(text, _NAME_LIMIT) for text in row)} |" for row in summary.rows[:ROWS_SHOWN]]:
        blocks.append("\n".join(["| cell | base | head |", "|---|---|---|", *rows]))
    blocks += [f"{_title(title)}\n\n{_fenced(text)}" for title, text in summary.failures[:2]]
    blocks.append("\n".join(f"- {_title(name)} {_text(text)}" for name, text in summary.facts[:_ITEM_LIMIT]))
    blocks += [_text(note, 2 * _NAME_LIMIT) for note in summary.notes[:_ITEM_LIMIT]]
    return "\n\n".join(filter(None, [*blocks, f"To repeat it:\n\n{_fenced(summary.command)}"])) + "\n"


def _text(text: str, limit: int = _TEXT_LIMIT) -> str:
    return markdown_text(text if len(text) <= limit else f"{text[:limit]}...")


def _title(text: str) -> str:
    return _text(f"{text.capitalize()}:", _NAME_LIMIT)


def _fenced(text: str) -> str:
    """With more backticks than the text has in a row, so that it cannot end the block."""
    text = inert(text[-_BLOCK_LIMIT:])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
