"""A comparison in words: for the terminal, and as a comment for the pull request."""

from collections import Counter

from repro.judging.comparison import Pair
from repro.model.results import Subject
from repro.reporting.outputs import markdown_text
from repro.support.text import one_line
from repro.workflows.check import Comparison

ROWS_SHOWN = 20
_KINDS = {"release": "release", "commit": "commit", "tree": "working tree", "patch": "patched release"}


def terminal(compared: Comparison) -> str:
    rows = _rows(compared)
    width = max((len(pair.name) for pair in rows), default=0)
    lines = [
        f"{compared.answer.outcome}: {compared.answer.reason}",
        f"report: {_report(compared)}",
        f"base: {_described(compared.base)}",
        f"head: {_described(compared.head)}",
        *([f"stack: {compared.stack}"] if compared.stack else []),
    ]
    table = [f"  {one_line(pair.name):{width}}  {_before(pair)} -> {pair.after.verdict}" for pair in rows]
    return "\n".join([*map(one_line, lines), *table, *_footnotes(compared)])


def comment(compared: Comparison) -> str:
    rows = _rows(compared)[:ROWS_SHOWN]
    where = f" on {compared.stack}" if compared.stack else ""
    sides = f"Base: {_described(compared.base)}. Head: {_described(compared.head)}."
    lines = [
        f"**{compared.answer.outcome}**: {markdown_text(_report(compared) + where)}",
        "",
        markdown_text(one_line(compared.answer.reason)),
        "",
        markdown_text(sides),
    ]
    if rows:
        lines += ["", "| cell | base | head |", "|---|---|---|"]
        lines += [f"| {markdown_text(pair.name)} | {_before(pair)} | {pair.after.verdict} |" for pair in rows]
    return "\n".join([*lines, *(f"\n{note}" for note in _footnotes(compared))]) + "\n"


def _rows(compared: Comparison) -> list[Pair]:
    changed = [pair for pair in compared.others if pair.before and pair.before.verdict != pair.after.verdict]
    return [*compared.own, *changed]


def _footnotes(compared: Comparison) -> list[str]:
    notes = []
    if compared.others:
        counts = Counter(pair.after.verdict for pair in compared.others).most_common()
        notes.append(f"The library's other cases on the head: {', '.join(f'{n} {verdict}' for verdict, n in counts)}.")
    if compared.own and compared.info.title.endswith(".py"):
        notes.append("A script passes when it exits 0, so only its own assertions show that the work was done.")
    return notes


def _report(compared: Comparison) -> str:
    return f"{compared.info.report} ({compared.info.case})" if compared.info.report else compared.info.title


def _described(subject: Subject) -> str:
    return f"{subject.name} {_KINDS[subject.kind]} {subject.id}"


def _before(pair: Pair) -> str:
    return pair.before.verdict if pair.before else "not run"
