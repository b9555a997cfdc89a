"""Runs a reproduction on the points of a search, again and again if asked, and keeps every run."""

from collections.abc import Callable, Sequence
from functools import partial

from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.results import CellResult
from repro.running.runner import Runner
from repro.support.errors import HarnessError
from repro.workflows.trials import Trial, settle

# One parameter that shows the bug is enough; a pass needs them all.
_TELLING_FIRST = ["bug", "flaky", "other", "blocked", "pass", "n/a"]


class Sampler:
    def __init__(
        self, runner: Runner, constraints: Constraints, plan: Callable[[str, Constraints], list[Cell]]
    ) -> None:
        self.runner, self.constraints, self.plan = runner, constraints, plan
        self.trials: dict[str, Trial] = {}
        self.runs: dict[str, list[CellResult]] = {}
        self._unread: set[str] = set()

    def prepare(self, points: Sequence[str]) -> list[str]:
        """Gives each point its first run, which the next sample of it reads."""
        new = {
            point: Trial(self.constraints, partial(self.plan, point)) for point in points if point not in self.trials
        }
        settle(self.runner, list(new.values()))
        self.trials |= new
        self._unread.update(new)
        return [_telling(point, self.trials[point].results).verdict for point in points]

    def __call__(self, points: Sequence[str]) -> list[str]:
        self.prepare(points)
        again = {
            point: [cell.again(len(self.runs[point])) for cell in self.trials[point].cells if not cell.is_control]
            for point in points
            if point not in self._unread
        }
        cells = [cell for some in again.values() for cell in some]
        results = iter(self.runner.run(cells, f"repeating {', '.join(point[:30] for point in again)}") if cells else [])
        for point in points:
            ran = [next(results) for _ in again[point]] if point in again else self.trials[point].results
            self.runs.setdefault(point, []).append(_telling(point, ran))
        self._unread -= set(points)
        return [self.runs[point][-1].verdict for point in points]


def _telling(point: str, results: Sequence[CellResult]) -> CellResult:
    for result in results:
        if result.verdict == "error":
            raise HarnessError(f"Cannot run {point}: {result.detail}")
    return min(
        (result for result in results if not result.control), key=lambda result: _TELLING_FIRST.index(result.verdict)
    )
