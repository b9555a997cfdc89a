"""A comparison in words: for the terminal, and as a comment for the pull request."""

import re
import textwrap
from collections import Counter

from repro.judging.comparison import Pair, tally
from repro.model.results import CellResult, Subject
from repro.reporting import pins
from repro.reporting.layout import markdown_text
from repro.support.text import inert, one_line
from repro.workflows.check import Comparison

ROWS_SHOWN = 20
TRACEBACK_LINES = 14
_LINE_LIMIT = 300
_KINDS = {"release": "release", "commit": "commit", "tree": "working tree", "patch": "patched release"}


def terminal(compared: Comparison, command: str) -> str:
    rows = _rows(compared)
    width = max((len(pair.name) for pair in rows), default=0)
    facts = [f"{compared.decision.outcome}: {compared.decision.reason}", f"evidence: {_evidence(compared)}"]
    facts += [f"{name}: {text}" for name, text in _facts(compared)]
    table = [
        f"  {one_line(pair.name):{width}}  {tally(pair.before)} -> {tally(pair.after)}" for pair in rows[:ROWS_SHOWN]
    ]
    failures = [f"{title}:\n{textwrap.indent(text, '  ')}" for title, text in _failures(compared)]
    return "\n".join(
        [
            *map(one_line, facts),
            *table,
            *failures,
            *map(one_line, _footnotes(compared)),
            f"repeat it: {one_line(command)}",
        ]
    )


def comment(compared: Comparison, command: str) -> str:
    rows = _rows(compared)[:ROWS_SHOWN]
    blocks = [
        f"**{compared.decision.outcome}**: {markdown_text(_evidence(compared))}",
        markdown_text(compared.decision.reason),
    ]
    if rows:
        table = [f"| {markdown_text(pair.name)} | {tally(pair.before)} | {tally(pair.after)} |" for pair in rows]
        blocks.append("\n".join(["| cell | base | head |", "|---|---|---|", *table]))
    blocks += [f"{title.capitalize()}:\n\n{_fenced(text)}" for title, text in _failures(compared)]
    blocks.append("\n".join(f"- {name.capitalize()}: {markdown_text(text)}" for name, text in _facts(compared)))
    blocks += map(markdown_text, _footnotes(compared))
    return "\n\n".join(filter(None, [*blocks, f"To repeat it:\n\n{_fenced(inert(command))}"])) + "\n"


def _rows(compared: Comparison) -> list[Pair]:
    changed = [pair for pair in compared.others if pair.before and tally(pair.before) != tally(pair.after)]
    return sorted([*compared.own, *changed], key=lambda pair: pair.change() in ("healthy", "unusable"))


def _facts(compared: Comparison) -> list[tuple[str, str]]:
    facts = [
        (side, _described(subject)) for side, subject in (("base", compared.base), ("head", compared.head)) if subject
    ]
    for pair in compared.own[:1]:
        facts.append(("versions", f"{pins.in_words(pair.before[0])} (stack {pair.before[0].stack})"))
        if changed := pins.differences(pair.before[0], pair.after[0]):
            facts.append(("the head changes", changed))
    return facts


def _failures(compared: Comparison) -> list[tuple[str, str]]:
    """How the base fails, and how the head does if that is news."""
    before = [run for pair in compared.own for run in pair.before if run.verdict not in ("pass", "n/a")]
    after = [
        run
        for pair in _rows(compared)
        if pair.change() != "unusable"
        for run in pair.after
        if run.verdict not in ("pass", "n/a")
    ]
    base = min(before, key=lambda run: run.verdict != "bug", default=None)
    found = [("the failure on the base", _shown(base))] if base else []
    return found + [
        ("the failure on the head", _shown(run)) for run in after[:1] if not base or run.detail != base.detail
    ]


def _shown(run: CellResult) -> str:
    lines = inert(run.traceback).strip("\n").splitlines()
    lines = lines if len(lines) <= TRACEBACK_LINES else ["...", *lines[-TRACEBACK_LINES:]]
    told = any(run.detail.partition(" (")[0].partition(": ")[0] in line for line in lines if not line.startswith(" "))
    return "\n".join(line[:_LINE_LIMIT] for line in (lines if told else [*lines, one_line(run.detail)]))


def _fenced(text: str) -> str:
    """With more backticks than the text has in a row, so that it cannot end the block."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _footnotes(compared: Comparison) -> list[str]:
    notes = []
    if compared.others:
        counts = Counter(pair.after[0].verdict for pair in compared.others).most_common()
        notes.append(f"The library's other cases on the head: {', '.join(f'{n} {verdict}' for verdict, n in counts)}.")
    if compared.decision.outcome == "closes" and compared.info.title.endswith(".py"):
        notes.append("A script passes when it runs to its end, so only its own assertions show that the work was done.")
    return notes


def _evidence(compared: Comparison) -> str:
    return f"{compared.info.report} ({compared.info.case})" if compared.info.report else compared.info.title


def _described(subject: Subject) -> str:
    return f"{subject.name} {_KINDS[subject.kind]} {subject.id}"
