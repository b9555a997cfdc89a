"""Finds where a verdict changes along a line of releases or commits."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

# For each point `pass`, `bug`, or anything else, which makes it unusable. Points given together may run together.
Probe = Callable[[Sequence[str]], Sequence[str]]
USABLE = ("pass", "bug")
SEARCHED_WHOLE = 40


class Boundary(NamedTuple):
    before: str
    after: str
    hidden_by: Sequence[str]
    """The unusable points between the two."""


def usable_ends(line: Sequence[str], probe: Probe) -> Sequence[str]:
    """The line cut to usable ends: to ends that differ if some are found early, or else to the outermost."""
    probe([line[0], line[-1]])
    strides = [0, *(2**power for power in range(len(line).bit_length()) if 2**power < len(line))]

    def first_usable(points: Sequence[str], offsets: Sequence[int]) -> int | None:
        return next((offset for offset in offsets if probe([points[offset]])[0] in USABLE), None)

    def outermost(points: Sequence[str], usable: int | None) -> int | None:
        if len(points) <= SEARCHED_WHOLE:
            return first_usable(points, range(len(points)))
        if usable is None:
            return None
        # Too long to try each, so take the unusable end for one stretch.
        return bisect_left(points, True, (usable + 1) // 2, usable, key=lambda point: probe([point])[0] in USABLE)

    low, high = first_usable(line, strides), first_usable(line[::-1], strides)
    if low is None or high is None or low + high >= len(line) or len(set(probe([line[low], line[-1 - high]]))) == 1:
        last = len(line) - 1
        # A usable point that only one side has found bounds the other side's search too.
        low, high = (
            (last - high if low is None and high is not None else low),
            (last - low if high is None and low is not None else high),
        )
        low, high = outermost(line, low), outermost(line[::-1], high)
    return [] if low is None or high is None else line[low : len(line) - high]


def narrow(line: Sequence[str], probe: Probe, width: int = 1) -> Boundary:
    """The ends must be usable and differ. `width` points can be run at once."""
    (old,) = probe(line[:1])
    low, high = 0, len(line) - 1
    unusable: set[int] = set()
    while untried := [index for index in range(low + 1, high) if index not in unusable]:
        among = [index for index in unusable if low < index < high]
        chosen = [_middle(untried, among)] if among else _spread(untried, width)
        for index, verdict in zip(chosen, probe([line[index] for index in chosen]), strict=True):
            if verdict not in USABLE:
                unusable.add(index)
            elif verdict == old:
                low = index
            else:
                high = index
                break
    return Boundary(line[low], line[high], line[low + 1 : high])


def first_probes(line: Sequence[str], width: int) -> list[str]:
    """What `narrow` runs first, and then all that it may run second."""
    first = _spread(range(1, len(line) - 1), width)
    parts = pairwise([0, *first, len(line) - 1])
    second = [index for low, high in parts for index in _spread(range(low + 1, high), width)]
    return [line[index] for index in (*first, *second)]


def _spread(untried: Sequence[int], width: int) -> list[int]:
    return sorted({untried[len(untried) * part // (width + 1)] for part in range(1, width + 1) if untried})


def _middle(untried: list[int], unusable: list[int]) -> int:
    """Unusable points come in stretches, so halve the larger side of them before looking among them."""
    sides = [index for index in untried if index < min(unusable)], [index for index in untried if index > max(unusable)]
    untried = max(sides, key=len) or untried
    return untried[len(untried) // 2]
