"""Pairs the cells of two revisions, and runs a pair again when asked."""

from collections.abc import Sequence

from repro.judging.comparison import Pair
from repro.model.cells import Cell
from repro.running.runner import Runner


class Rounds:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._cells: dict[Pair, tuple[Cell, Cell]] = {}

    def pair(self, before: Cell, after: Cell) -> Pair:
        """With the runs that they have had as its first round."""
        pair = Pair(before.name, [self.runner.result(before)], [self.runner.result(after)])
        self._cells[pair] = (before, after)
        return pair

    def paired(self, base: Sequence[Cell], head: Sequence[Cell]) -> list[Pair]:
        later = {cell.name: cell for cell in head}
        # A head that removes a case's module has one n/a cell in place of all that the base has.
        absent = {cell.reproduction: cell for cell in head if cell.inapplicable}
        return [
            self.pair(cell, after) for cell in base if (after := later.get(cell.name) or absent.get(cell.reproduction))
        ]

    def __call__(self, pairs: Sequence[Pair]) -> None:
        cells = [cell.again(len(pair.before)) for pair in pairs for cell in self._cells[pair]]
        results = iter(self.runner.run(cells, f"round {len(pairs[0].before) + 1} of {pairs[0].name}"))
        for pair in pairs:
            pair.before.append(next(results))
            pair.after.append(next(results))
