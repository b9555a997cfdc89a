"""Pairs the cells of two revisions, and runs a pair again when asked."""

from collections.abc import Sequence
from itertools import count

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
        base, head = _with_counterparts(base, head), _with_counterparts(head, base)
        later = {cell.name: cell for cell in head}
        # A head that removes a case's module has one n/a cell in place of all that the base has.
        absent = {cell.reproduction: cell for cell in head if cell.inapplicable}
        return [
            self.pair(cell, after) for cell in base if (after := later.get(cell.name) or absent.get(cell.reproduction))
        ]

    def __call__(self, pairs: Sequence[Pair]) -> None:
        """A round for each time that a pair is named."""
        counters = {pair: count(len(pair.before)) for pair in pairs}
        seeds = [next(counters[pair]) for pair in pairs]
        cells = [cell.again(seed) for pair, seed in zip(pairs, seeds, strict=True) for cell in self._cells[pair]]
        results = iter(self.runner.run(cells, f"repeating {pairs[0].name}"))
        for pair in pairs:
            pair.before.append(next(results))
            pair.after.append(next(results))


def _with_counterparts(cells: Sequence[Cell], others: Sequence[Cell]) -> list[Cell]:
    """A file that cannot be collected has one cell. It stands for each test that the other side found there."""
    by_file = {cell.selection.file: cell for cell in cells if cell.selection}
    found = {
        cell.test: cell.selection.file
        for cell in (*cells, *others)
        if cell.selection and cell.test != cell.selection.file
    }
    own = {cell.test for cell in cells}
    added = [by_file[file].part(test) for test, file in found.items() if test not in own and file in by_file]
    return [*(cell for cell in cells if cell.test not in found.values()), *added]
