"""When repeated runs show that two revisions differ.

A round runs both once. If they behave alike, a failure is as likely to fall on one as on the other, whatever its rate.
So 11 failures on one side before any on the other have a chance of at most 2^-11, and six rounds that all go the same
way at most 4^-6. Together that is under 1 in 1,300."""

from collections.abc import Sequence

STRAIGHT_ROUNDS = 6
FAILURES = 11
MOST_ROUNDS = 40


def is_shown(failed: Sequence[bool], least_rounds: int = 1) -> bool:
    """`failed` says for each round whether the one side failed. The other passed in all of them."""
    straight = all(failed) and len(failed) >= STRAIGHT_ROUNDS
    return len(failed) >= least_rounds and (straight or sum(failed) >= FAILURES)


def is_worth_repeating(failed: Sequence[bool], least_rounds: int = 1) -> bool:
    return not is_shown(failed, least_rounds) and len(failed) < max(MOST_ROUNDS, least_rounds)
