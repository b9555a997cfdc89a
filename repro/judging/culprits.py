"""Of the changes between two environments, the one or two that change a verdict."""

from collections.abc import Callable, Sequence

from repro.judging import repeats
from repro.judging.search import narrow

Mix = frozenset[str]
"""The first environment, with just these packages as the second has them."""
Sample = Callable[[Sequence[Mix]], Sequence[str]]


def culprits(changes: Sequence[str], sample: Sample, old: str, least_rounds: int = 1) -> list[str]:
    """`old` is the first environment's verdict. Empty if no one or two of them were confirmed to change it.

    The first change is the likeliest, and is tried first."""
    new = "pass" if old == "bug" else "bug"
    seen: dict[Mix, str] = {Mix(): old, Mix(changes): new}

    def verdict(mix: Mix) -> str:
        if mix not in seen:
            (seen[mix],) = sample([mix])
        return seen[mix]

    def last_needed(candidates: Sequence[str], given: Sequence[str]) -> str | None:
        def probe(counts: Sequence[str]) -> list[str]:
            return [verdict(Mix([*given, *candidates[: int(count)]])) if int(count) else old for count in counts]

        boundary = narrow([str(count) for count in range(len(candidates) + 1)], probe)
        return None if boundary.hidden_by else candidates[int(boundary.before)]

    first = changes[0] if verdict(Mix(changes[:1])) == new else last_needed(changes, [])
    found = [first] if first else []
    # It may also be that it cannot be installed alone, as a release that needs the newer Python.
    if first and verdict(Mix(found)) != new and first != changes[0]:
        partner = last_needed(changes[: changes.index(first)], found)
        found = [partner, first] if partner else []
    if not found or verdict(Mix(found)) != new:
        return []
    failing, passing = (Mix(), Mix(found)) if old == "bug" else (Mix(found), Mix())
    return found if repeats.confirms(sample, failing, passing, least_rounds) else []
