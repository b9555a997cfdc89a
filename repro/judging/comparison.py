"""Verdicts before and after a change -> does it close the report?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

from repro.judging import repeats
from repro.judging.failures import OUT_OF_MEMORY
from repro.judging.missing import is_the_machines_lack
from repro.model.results import CellResult

Outcome = Literal["cannot-tell", "breaks", "still-open", "partial", "closes"]
Effect = Literal["unrun", "fixed", "maybe fixed", "unfixed", "broken", "maybe broken", "healthy", "unusable"]
EXIT_CODES: dict[Outcome, int] = {"cannot-tell": 3, "breaks": 1, "still-open": 1, "partial": 1, "closes": 0}
NAMES_SHOWN = 8
# A bug that is still there needs no proof, but its rate tells whether it is intermittent.
ROUNDS_FOR_A_RATE = 3


@dataclass(eq=False)
class Pair:
    """The runs of one cell on the base and on the head. A round adds one to each."""

    name: str
    before: list[CellResult] = field(default_factory=list)
    after: list[CellResult] = field(default_factory=list)

    def change(self, least_rounds: int = 1) -> Effect:
        before, after = ([run.verdict for run in runs] for runs in (self.before, self.after))
        if self.before and all(run.detail == OUT_OF_MEMORY for run in (*self.before, *self.after)):
            return "unusable"
        if "error" in before + after:
            return "unrun"
        if any(map(is_the_machines_lack, self.before)):
            return "unusable"
        if "bug" in before:
            if "bug" not in after and any(map(is_the_machines_lack, self.after)):
                return "unrun"
            if set(after) != {"pass"}:
                return "unfixed"
            return "fixed" if repeats.is_shown([run == "bug" for run in before], least_rounds) else "maybe fixed"
        if set(before) - {"pass"}:
            return "unusable"
        if set(after) == {"pass"}:
            return "healthy"
        if all(run.verdict == "pass" or is_the_machines_lack(run) for run in self.after):
            return "unrun"
        return "broken" if repeats.is_shown([run != "pass" for run in after], least_rounds) else "maybe broken"

    def is_undecided(self, least_rounds: int) -> bool:
        change = self.change(least_rounds)
        return change in ("maybe fixed", "maybe broken") and len(self.before) < max(repeats.MOST_ROUNDS, least_rounds)

    def rounds_ahead(self) -> int:
        """How many may run together."""
        return repeats.rounds_ahead(len(self.before)) if self.change() in ("maybe fixed", "maybe broken") else 1

    @property
    def rates(self) -> str:
        return f"the base is {tally(self.before)}, the head {tally(self.after)}"


class Decision(NamedTuple):
    outcome: Outcome
    reason: str


RunRound = Callable[[Sequence[Pair]], None]


def gather_own(
    own: Sequence[Pair], run_round: RunRound, least_rounds: int = 1, search_seconds: float = math.inf
) -> None:
    """Repeat the report's cells, which have had one round, until more could not change the outcome.

    Of those that pass, only the quickest are repeated: as many as run in `search_seconds`."""
    quickest = sorted((pair for pair in own if pair.change() == "healthy"), key=lambda pair: pair.before[0].seconds)
    spent = accumulate(pair.before[0].seconds for pair in quickest)
    searched = {pair for pair, seconds in zip(quickest, spent, strict=True) if seconds <= search_seconds}
    while True:
        changes = {pair: pair.change(least_rounds) for pair in own}
        seen = set(changes.values())
        if {"broken", "unrun"} & seen:
            return
        may_close = bool({"fixed", "maybe fixed"} & seen) and "unfixed" not in seen
        rounds = {pair: ROUNDS_FOR_A_RATE for pair in own if changes[pair] == "unfixed"} | {
            # A bug that shows in half of the runs hides from six of them once in 64 times.
            pair: repeats.STRAIGHT_ROUNDS if (may_close or seen == {"healthy"}) and pair in searched else 1
            for pair in own
            if changes[pair] == "healthy"
        }
        breaking = [pair for pair in own if changes[pair] == "maybe broken" and pair.is_undecided(least_rounds)]
        wanted = breaking[:1] or [
            pair
            for pair in own
            if pair.is_undecided(least_rounds)
            or (pair in rounds and not pair.before[0].control and len(pair.before) < max(rounds[pair], least_rounds))
        ]
        if not wanted:
            return
        run_round([pair for pair in wanted for _ in range(pair.rounds_ahead())])


def gather_others(others: Sequence[Pair], run_round: RunRound, least_rounds: int = 1) -> None:
    """One cell that is shown to be broken decides, so they are repeated one at a time."""
    for pair in others:
        while pair.change(least_rounds) == "maybe broken" and pair.is_undecided(least_rounds):
            run_round([pair])
        if pair.change(least_rounds) == "broken":
            return


def doubt_about(base: Sequence[CellResult]) -> str:
    """Why these runs of the base cannot tell anything; empty if they show the bug soundly."""
    for run in base:
        if run.control and run.verdict != "pass":
            return f"On the base the control is {run.verdict}: {_told(run)}"
    if any(run.verdict == "bug" for run in base):
        return ""
    odd = min((run for run in base if run.verdict != "pass"), key=lambda run: run.verdict == "n/a", default=None)
    return f"The base does not show the bug: {f'it is {odd.verdict}: {_told(odd)}' if odd else 'it passes already.'}"


def decide(own: Sequence[Pair], others: Sequence[Pair], differ: bool = True, least_rounds: int = 1) -> Decision:
    """`own` are the report's cells, `others` those of the library's other cases. `differ` is false for equal code."""

    def having(pairs: Sequence[Pair], *changes: Effect) -> list[Pair]:
        return [pair for pair in pairs if pair.change(least_rounds) in changes]

    every = [*own, *others]
    if having(every, "broken") and differ:
        broken = having(every, "broken") + having(every, "maybe broken")
        failure = next(run for run in broken[0].after if run.verdict != "pass")
        reason = f"These passed on the base and do not on the head: {_named(broken)}."
        return Decision("breaks", f"{reason} The head is {failure.verdict}: {failure.detail}")
    if unrun := having(own, "unrun"):
        return Decision("cannot-tell", f"{_named(unrun)} could not be run: {_error(unrun[0])}")
    if unsure := having(own, "maybe broken", "broken"):
        return Decision("cannot-tell", f"{unsure[0].name} fails too seldom to blame the change: {unsure[0].rates}.")
    if not own:
        return Decision(
            "cannot-tell", "There is no evidence: no new or edited test can tell, nor does a report that it closes."
        )
    if doubt := doubt_about([run for pair in own for run in pair.before]):
        return Decision("cannot-tell", doubt)
    fixed, left = having(own, "fixed"), having(own, "unfixed")
    if not (fixed or left or having(own, "maybe fixed")):
        lacking = next(run for pair in own for run in pair.before if is_the_machines_lack(run))
        return Decision("cannot-tell", f"The base cannot be judged here: {_told(lacking)}")
    if not differ:
        outcome: Outcome = "still-open" if left else "cannot-tell"
        rates = having(own, "unfixed", "fixed", "maybe fixed")[0].rates
        return Decision(outcome, f"The base and the head install the same code; {rates}.")
    if unsure := having(own, "maybe fixed"):
        return Decision(
            "cannot-tell", f"{unsure[0].name} shows the bug too seldom to credit the change: {unsure[0].rates}."
        )
    if not fixed:
        return Decision("still-open", f"No cell that shows the bug passes on the head: {left[0].rates}.{_how(left)}")
    # A cell that the base cannot judge may still show the bug on the head.
    if left := left + [pair for pair in having(own, "unusable") if _shows_on_the_head(pair)]:
        return Decision("partial", f"Fixed: {_named(fixed)}. Not fixed: {_named(left)}.")
    if unrun := having(others, "unrun"):
        return Decision("cannot-tell", f"The bug is gone, but {_named(unrun)} could not be run: {_error(unrun[0])}")
    if unsure := having(others, "maybe broken"):
        return Decision("cannot-tell", f"The bug is gone, but {unsure[0].name} may be broken: {unsure[0].rates}.")
    return Decision("closes", f"Every cell that shows the bug on the base passes on the head: {fixed[0].rates}.")


def tally(runs: Sequence[CellResult]) -> str:
    """The verdict that matters most, and how often it came."""
    worst = repeats.most_telling(runs).verdict if runs else "not run"
    return f"{worst} in {sum(run.verdict == worst for run in runs)} of {len(runs)} runs" if len(runs) > 1 else worst


def _shows_on_the_head(pair: Pair) -> bool:
    return any(run.verdict == "bug" for run in pair.after) and not any(map(is_the_machines_lack, pair.after))


def _how(unfixed: Sequence[Pair]) -> str:
    def kinds(runs: Sequence[CellResult]) -> dict[tuple[str, str], CellResult]:
        return {(run.verdict, run.detail.partition(":")[0]): run for run in runs if run.verdict != "pass"}

    for pair in unfixed:
        for kind, run in kinds(pair.after).items():
            if kind not in kinds(pair.before):
                return f" The symptom changed, and the head is {run.verdict}: {run.detail}"
    return ""


def _told(run: CellResult) -> str:
    return f"{run.detail.rstrip('.')}. {run.advice}".strip()


def _error(pair: Pair) -> str:
    return next(
        run.detail for run in (*pair.before, *pair.after) if run.verdict == "error" or is_the_machines_lack(run)
    )


def _named(pairs: Sequence[Pair]) -> str:
    more = f" and {len(pairs) - NAMES_SHOWN} more" if len(pairs) > NAMES_SHOWN else ""
    return ", ".join(pair.name for pair in pairs[:NAMES_SHOWN]) + more
