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


def confirms(run_round: Callable[[], Sequence[str]], least_rounds: int = 1) -> bool:
    """Each round gives the verdicts of the failing side and of the passing one.

    The runs by which the two were picked prove nothing, so these must be new."""
    failed: list[bool] = []
    while not is_shown(failed, least_rounds):
        if len(failed) >= max(MOST_ROUNDS, least_rounds):
            return False
        one, other = run_round()
        if other != "pass":
            return False
        failed.append(one == "bug")
    return True


def most_telling(runs: Sequence[CellResult]) -> CellResult:
    """One `bug` is certain; a `pass` may be luck."""
    return min(runs, key=lambda run: (run.verdict != "bug", run.verdict == "pass"))
