"""When repeated runs show that two revisions differ.

A round runs both once. If they behave alike, a failure is as likely to fall on one as on the other, whatever its rate.
So 11 failures on one side before any on the other have a chance of at most 2^-11, and six rounds that all go the same
way at most 4^-6. Together that is under 1 in 1,300."""

from collections.abc import Callable, Sequence

from repro.model.results import CellResult

STRAIGHT_ROUNDS = 6
FAILURES = 11
MOST_ROUNDS = 40


def is_shown(failed: Sequence[bool], least_rounds: int = 1) -> bool:
    """`failed` says for each round whether the one side failed. The other passed in all of them."""
    straight = all(failed) and len(failed) >= STRAIGHT_ROUNDS
    return len(failed) >= least_rounds and (straight or sum(failed) >= FAILURES)


def confirms[Side](
    sample: Callable[[Sequence[Side]], Sequence[str]], failing: Side, passing: Side, least_rounds: int = 1
) -> bool:
    """`sample` gives the verdict of a new run for each time that a side is named, and may run them together.

    The runs by which the two were picked prove nothing, so these must be new."""
    failed: list[bool] = []
    while not is_shown(failed, least_rounds):
        if len(failed) >= max(MOST_ROUNDS, least_rounds):
            return False
        verdicts = sample([failing, passing] * rounds_ahead(len(failed)))
        if set(verdicts[1::2]) != {"pass"}:
            return False
        failed += [verdict == "bug" for verdict in verdicts[::2]]
    return True


def rounds_ahead(done: int) -> int:
    """How many may run together, since no fewer could show a difference."""
    return max(1, STRAIGHT_ROUNDS - done)


def most_telling(runs: Sequence[CellResult]) -> CellResult:
    """One `bug` is certain; a `pass` may be luck."""
    return min(runs, key=lambda run: (run.verdict != "bug", run.verdict == "pass"))
