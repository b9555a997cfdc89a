"""Groups releases by what a script prints on them."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from repro.judging import printed
from repro.judging.printed import Lines
from repro.model.cells import Cell
from repro.running.runner import Runner

# A coin shows one side eight times in a row once in 128 times.
RUNS = 8


class Printed(msgspec.Struct):
    releases: list[str]
    lines: Lines


class _Seen(NamedTuple):
    cell: Cell
    runs: list[Lines]


def by_output(runner: Runner, cells: Sequence[Cell]) -> list[Printed]:
    """One cell of each group is repeated, until it is clear what in its output is noise."""
    seen = [_Seen(cell, [_lines(runner, cell)]) for cell in cells]
    while True:
        groups: list[list[_Seen]] = []
        for one in sorted(seen, key=lambda one: -len(one.runs)):
            steady = printed.steady_part(one.runs)
            home = next((group for group in groups if printed.agree(printed.steady_part(group[0].runs), steady)), None)
            home.append(one) if home else groups.append([one])
        doubted = next((group[0] for group in groups if len(group[0].runs) < RUNS), None)
        if len(groups) < 2 or doubted is None:
            break
        doubted.runs.extend(repeated(runner, doubted.cell, len(doubted.runs), 2 * len(doubted.runs)))
    return [
        Printed([_name(one.cell) for one in seen if one in group], printed.steady_part(group[0].runs))
        for group in sorted(groups, key=lambda group: min(map(seen.index, group)))
    ]


def printed_by(runner: Runner, cell: Cell) -> Printed:
    return Printed([_name(cell)], _lines(runner, cell))


def repeated(runner: Runner, cell: Cell, first: int, end: int) -> list[Lines]:
    """What it prints in the runs with these numbers."""
    again = [cell.again(seed) for seed in range(first, end)]
    runner.run(again, f"repeating {_name(cell)}")
    return [_lines(runner, one) for one in again]


def _lines(runner: Runner, cell: Cell) -> Lines:
    return printed.lines_in(runner.printed(cell), cell.environment.subject.id)


def _name(cell: Cell) -> str:
    environment = cell.environment
    return " with ".join([environment.subject.id, *(f"{name} {pin}" for name, pin in environment.axes.items())])
