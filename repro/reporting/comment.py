"""The table in GitHub's Markdown, small enough for a comment."""

from collections.abc import Sequence
from itertools import accumulate

from repro.model.results import Results
from repro.reporting import notices
from repro.reporting.document import REPORT, Document, ReportLine, Table, document_of
from repro.reporting.layout import (
    WIDTH,
    aligned,
    fill,
    finished,
    markdown_line,
    markdown_text,
    markdown_word,
    natural_widths,
    panels,
    shrunk,
    words_of,
)
from repro.reporting.notices import counted

# GitHub takes 65,536 characters. The rest is for the text around the table.
SIZE_LIMIT = 60_000
_GAP = " | "


def markdown(results: Results) -> str:
    document = document_of(results)
    opening = _opening(document)
    closing = [_paragraph(_words(text)) for text in (*document.advice, *document.closing)]
    answers = [_answer(answer) for answer in document.answers]
    tables = [_table(table) for table in document.tables]
    kept = _fitting(answers + tables, SIZE_LIMIT - sum(map(_size, opening + closing)))
    dropped = [(len(answers) - len(kept), "report"), (min(len(tables), len(answers + tables) - len(kept)), "grid")]
    if missing := " and ".join(counted(count, noun) for count, noun in dropped if count > 0):
        closing.insert(
            0, _paragraph(_bold(f"Left out to fit a comment: the last {missing}. index.html has everything."))
        )
    blocks = [*opening, "\n".join(kept[: len(answers)]), *kept[len(answers) :], *closing]
    return "\n\n".join(filter(None, blocks)) + "\n"


def news(results: Results) -> str:
    """Only what needs attention, and else one line."""
    opening, tally = _opening(document_of(results)), notices.tally(results)
    return "\n\n".join([*opening, markdown_text(tally if opening else f"No news. {tally}")]) + "\n"


def _opening(document: Document) -> list[str]:
    blocks = [_paragraph(_bold(text)) for text in document.warnings]
    if document.differences:
        items = (_item(_words(text)) for text in document.differences)
        blocks += [_paragraph(_bold(document.differences_title)), "\n".join(_fitting(list(items), SIZE_LIMIT // 3))]
    return blocks


def _size(block: str) -> int:
    return len(block.encode(errors="replace")) + len("\n\n")


def _fitting(blocks: list[str], room: int) -> list[str]:
    return [block for block, total in zip(blocks, accumulate(map(_size, blocks)), strict=True) if total <= room]


def _answer(answer: ReportLine) -> str:
    """A list, since four columns of sentences do not fit a table of this width."""
    words = [*_bold(answer.name), *_report(answer.report)]
    words = [*words[:-1], "".join(words[-1:]) + ":"]
    words += _words(answer.affected + ("," if answer.fix else "")) + _bold(answer.fix)
    words[-1] += "."
    return _item(words + _words(answer.advice))


def _report(report: str) -> list[str]:
    """As code: a link would leave a mention on the upstream issue for every comment."""
    return [f"`{report}`"] if REPORT.fullmatch(report) else _words(report)


def _table(table: Table) -> str:
    if table.is_grid:
        parts = list(panels(table.rows, len(_GAP), markdown_word))
    else:
        widths = natural_widths(table.rows, markdown_word)
        parts = [(list(range(len(widths))), shrunk(widths, WIDTH - 1 - len(_GAP) * len(widths)))]
    blocks = [_paragraph(_bold(table.title))]
    for columns, widths in parts:
        first, *rest = (
            "| " + _GAP.join(cell.rstrip() for cell in line) + " |"
            for row in table.rows
            for line in aligned([row[column] for column in columns], widths, markdown_word)
        )
        blocks.append(finished([first, "|---" * len(columns) + "|", *rest]))
    blocks.append("\n".join(_item(_words(note)) for note in table.notes))
    return "\n\n".join(filter(None, blocks))


def _words(text: str) -> list[str]:
    # Room for an indent, emphasis and punctuation.
    return words_of(text, WIDTH - 10, markdown_word)


def _bold(text: str) -> list[str]:
    words = _words(text)
    return f"**{' '.join(words)}**".split(" ") if words else []


def _paragraph(words: Sequence[str]) -> str:
    return finished([markdown_line(line) for line in fill(words, WIDTH - 1)])


def _item(words: Sequence[str]) -> str:
    lines = (markdown_line(line) for line in fill(words, WIDTH - 3))
    return finished([("  " if number else "- ") + line for number, line in enumerate(lines)])
