"""A search whose answer is confirmed by new runs, so that an intermittent bug cannot blame the wrong revision."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Literal, NamedTuple

from repro.judging import repeats
from repro.judging.search import USABLE, Boundary, Probe, narrow, usable_ends

# One new run of a point for each time that it is named. Points given together may run together.
Sample = Callable[[Sequence[str]], Sequence[str]]
Locate = Callable[[Sequence[str], Probe], Boundary]
# How often a point must pass to count as `pass`, in each further search. There are few, since each is another
# chance to confirm by luck.
PASSES = (1, 8, 20)


class Bisection(NamedTuple):
    status: Literal["confirmed", "unconfirmed", "equal ends", "unusable"]
    line: Sequence[str]
    """The points from the first usable one to the last."""
    boundary: Boundary | None = None
    was_fixed: bool = False


class _Evidence:
    def __init__(self, sample: Sample, identity: Callable[[str], Hashable]) -> None:
        self._sample, self._identity = sample, identity
        self._seen: dict[Hashable, list[str]] = defaultdict(list)
        self.passes = 1

    def probe(self, points: Sequence[str]) -> list[str]:
        while wanted := {self._identity(point): point for point in points if self._verdict(point) is None}:
            self.run(list(wanted.values()))
        return [self._verdict(point) or "" for point in points]

    def run(self, points: Sequence[str]) -> Sequence[str]:
        verdicts = self._sample(points)
        for point, verdict in zip(points, verdicts, strict=True):
            self._seen[self._identity(point)].append(verdict)
        return verdicts

    def _verdict(self, point: str) -> str | None:
        seen = self._seen[self._identity(point)]
        if "bug" in seen:
            return "bug"
        odd = next((verdict for verdict in seen if verdict not in USABLE), None)
        return odd or ("pass" if len(seen) >= self.passes else None)


def bisect(
    points: Sequence[str],
    sample: Sample,
    identity: Callable[[str], Hashable] = str,
    locate: Locate = narrow,
    least_rounds: int = 1,
) -> Bisection:
    """Points with one `identity` install the same code. They share their runs, so neither is ever blamed."""
    evidence = _Evidence(sample, identity)
    for evidence.passes in PASSES:
        line = usable_ends(points, evidence.probe)
        if len(line) < 2:
            return Bisection("unusable", line)
        first, last = evidence.probe([line[0], line[-1]])
        if first == last == "pass" and evidence.passes == 1:
            continue
        if first == last:
            return Bisection("equal ends", line, was_fixed=first == "pass")
        boundary = locate(line, evidence.probe)
        failing, passing = (boundary.before, boundary.after) if first == "bug" else (boundary.after, boundary.before)
        if repeats.confirms(evidence.run, failing, passing, least_rounds):
            return Bisection("confirmed", line, boundary, first == "bug")
    return Bisection("unconfirmed", line, boundary, first == "bug")
