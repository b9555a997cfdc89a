"""Verdicts before and after a change -> does it close the report? Pure."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from repro.model.results import UNRECORDABLE, CellResult

Outcome = Literal["cannot-tell", "breaks", "still-open", "partial", "closes"]
EXIT_CODES: dict[Outcome, int] = {"cannot-tell": 3, "breaks": 1, "still-open": 1, "partial": 1, "closes": 0}
NAMES_SHOWN = 8


class Pair(NamedTuple):
    name: str
    before: CellResult | None
    """None if the cell was not run on the base."""
    after: CellResult


class Answer(NamedTuple):
    outcome: Outcome
    reason: str


def doubt_about(base: Sequence[CellResult]) -> str:
    """Why these cells of the base cannot tell anything; empty if they show the bug soundly."""
    for cell in base:
        if cell.verdict in UNRECORDABLE:
            return f"On the base a cell is {cell.verdict}: {cell.detail}"
    for cell in base:
        if cell.control and cell.verdict != "pass":
            return f"On the base the control is {cell.verdict}: {cell.detail}"
    if any(cell.verdict == "bug" for cell in base):
        return ""
    odd = next((cell for cell in base if cell.verdict != "pass"), None)
    return f"The base does not show the bug: {f'it is {odd.verdict}: {odd.detail}' if odd else 'it passes already.'}"


def decide(own: Sequence[Pair], others: Sequence[Pair]) -> Answer:
    """`own` are the report's cells, `others` those of the library's other cases."""
    if doubt := doubt_about([pair.before for pair in own if pair.before]):
        return Answer("cannot-tell", doubt)
    for pair in own:
        if pair.after.verdict in UNRECORDABLE:
            return Answer("cannot-tell", f"On the head {pair.name} is {pair.after.verdict}: {pair.after.detail}")
    unknown = [pair for pair in others if {pair.after.verdict, _before(pair)} & set(UNRECORDABLE)]
    broken = [pair for pair in (*own, *others) if _before(pair) == "pass" != pair.after.verdict and pair not in unknown]
    if broken:
        return Answer("breaks", f"These passed on the base and do not on the head: {_named(broken)}.")
    bugs = [pair for pair in own if _before(pair) == "bug"]
    left = [pair for pair in bugs if pair.after.verdict != "pass"]
    if len(left) == len(bugs):
        changed = next((pair.after for pair in left if _symptom_changed(pair)), None)
        how = f" The symptom changed, and the head is {changed.verdict}: {changed.detail}" if changed else ""
        return Answer("still-open", f"No cell that shows the bug passes on the head.{how}")
    if left:
        fixed = [pair for pair in bugs if pair not in left]
        return Answer("partial", f"Fixed: {_named(fixed)}. Not fixed: {_named(left)}.")
    if unknown:
        cause = next(cell for cell in (unknown[0].after, unknown[0].before) if cell and cell.verdict in UNRECORDABLE)
        return Answer("cannot-tell", f"The bug is gone, but {_named(unknown)} could not be run: {cause.detail}")
    return Answer("closes", "Every cell that shows the bug on the base passes on the head.")


def _before(pair: Pair) -> str | None:
    return pair.before.verdict if pair.before else None


def _symptom_changed(pair: Pair) -> bool:
    def kind(cell: CellResult | None) -> tuple[str, str] | None:
        return (cell.verdict, cell.detail.partition(":")[0]) if cell else None

    return kind(pair.before) != kind(pair.after)


def _named(pairs: Sequence[Pair]) -> str:
    more = f" and {len(pairs) - NAMES_SHOWN} more" if len(pairs) > NAMES_SHOWN else ""
    return ", ".join(pair.name for pair in pairs[:NAMES_SHOWN]) + more
