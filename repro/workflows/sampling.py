"""Runs a reproduction on the points of a search, again and again if asked, and keeps every run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.results import CellResult
from repro.running.runner import Runner
from repro.support.errors import HarnessError
from repro.workflows.trials import Trial, settle

# One parameter that shows the bug is enough; a pass needs them all.
_TELLING_FIRST = ["bug", "flaky", "other", "blocked", "pass", "n/a"]


class Watch(NamedTuple):
    """One cell, and two of its verdicts with their signatures, which a search takes for `pass` and `bug`."""

    name: str
    old: tuple[str, str]
    new: tuple[str, str] | None
    """None stands for any other outcome of a cell that ran."""

    def verdict(self, result: CellResult) -> str:
        outcome = (result.verdict, result.signature)
        if outcome == self.old:
            return "pass"
        return "bug" if outcome == self.new or (self.new is None and result.versions) else "other"


class Sampler:
    def __init__(
        self,
        runner: Runner,
        constraints: Constraints,
        plan: Callable[[str, Constraints], list[Cell]],
        watch: Watch | None = None,
    ) -> None:
        self.runner, self.constraints, self.plan, self.watch = runner, constraints, plan, watch
        self.trials: dict[str, Trial] = {}
        self.runs: dict[str, list[CellResult]] = {}
        self._unread: set[str] = set()

    def prepare(self, points: Sequence[str]) -> list[str]:
        """Gives each point its first run, which the next sample of it reads."""
        new = {
            point: Trial(self.constraints, partial(self._cells, point)) for point in points if point not in self.trials
        }
        settle(self.runner, list(new.values()))
        self.trials |= new
        self._unread.update(new)
        return [self._verdict(_telling(point, self.trials[point].results)) for point in points]

    def __call__(self, points: Sequence[str]) -> list[str]:
        self.prepare(points)
        unread = {points.index(point) for point in self._unread.intersection(points)}
        seeds = {point: count(max(1, len(self.runs.get(point, ())))) for point in points}
        again = {
            place: self._again(point, next(seeds[point])) for place, point in enumerate(points) if place not in unread
        }
        names = ", ".join(dict.fromkeys(points[place][:30] for place in again))
        cells = [cell for some in again.values() for cell in some]
        results = iter(self.runner.run(cells, f"repeating {names}") if cells else [])
        verdicts = []
        for place, point in enumerate(points):
            ran = [next(results) for _ in again[place]] if place in again else self.trials[point].results
            self.runs.setdefault(point, []).append(_telling(point, ran))
            verdicts.append(self._verdict(self.runs[point][-1]))
        self._unread -= set(points)
        return verdicts

    def _cells(self, point: str, constraints: Constraints) -> list[Cell]:
        cells = self.plan(point, constraints)
        return ([cell for cell in cells if cell.name == self.watch.name] or cells[-1:]) if self.watch else cells

    def _again(self, point: str, seed: int) -> list[Cell]:
        """What is watched may be that the control fails."""
        return [
            replace(cell.again(seed), control=cell.control.again(seed) if cell.control and self.watch else cell.control)
            for cell in self.trials[point].cells
            if not cell.is_control
        ]

    def _verdict(self, result: CellResult) -> str:
        return self.watch.verdict(result) if self.watch else result.verdict


def _telling(point: str, results: Sequence[CellResult]) -> CellResult:
    for result in results:
        if result.verdict == "error":
            raise HarnessError(f"Cannot run {point}: {result.detail}")
    return min(
        (result for result in results if not result.control), key=lambda result: _TELLING_FIRST.index(result.verdict)
    )
