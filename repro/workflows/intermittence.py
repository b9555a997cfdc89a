"""Keeps one lucky run from looking like a fix, in a table of releases that each ran once."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count, pairwise

import msgspec

from repro.judging import repeats
from repro.judging.bisection import PASSES
from repro.model.cells import Cell
from repro.model.results import CellResult
from repro.running.runner import Runner


def confirmed(
    runner: Runner, first_runs: Mapping[Cell, CellResult], blame: Callable[[Cell, Cell], object]
) -> tuple[list[CellResult], tuple[Cell, Cell] | None]:
    """The last place where `bug` meets `pass` is repeated. If the bug proves intermittent, so is every `pass`.

    Also returns the failing and the passing cell of that place, if it was confirmed. `blame` gets them beforehand."""
    runs = {cell: [result] for cell, result in first_runs.items()}

    def sample(cells: Sequence[Cell]) -> list[str]:
        names = ", ".join(dict.fromkeys(cell.environment.subject.id for cell in cells))
        seeds = {cell: count(len(runs[cell])) for cell in cells}
        results = runner.run([cell.again(next(seeds[cell])) for cell in cells], f"repeating {names}")
        for cell, result in zip(cells, results, strict=True):
            runs[cell].append(result)
        return [result.verdict for result in results]

    def passing(fewer_than: int) -> list[Cell]:
        return [
            cell
            for cell, seen in runs.items()
            if _verdict(seen) == "pass" and len(seen) < fewer_than and not cell.is_control
        ]

    for passes in PASSES:
        while doubted := passing(passes):
            sample(doubted)
        boundary = _last_boundary({cell: _verdict(seen) for cell, seen in runs.items()})
        if boundary:
            blame(*boundary)
        is_steady = boundary is None or repeats.confirms(sample, *boundary)
        if boundary is None or (is_steady and (passes > 1 or all(run.verdict == "bug" for run in runs[boundary[0]]))):
            return [combined(seen) for seen in runs.values()], boundary
    unsure = "it passed, but the bug shows too seldom on other releases to call it gone"
    results = [combined(seen) for seen in runs.values()]
    return [
        msgspec.structs.replace(one, verdict="flaky", detail=unsure)
        if one.verdict == "pass" and not one.control
        else one
        for one in results
    ], None


def _last_boundary(verdicts: Mapping[Cell, str]) -> tuple[Cell, Cell] | None:
    """The failing and the passing one of two neighbours that differ only by their release."""
    lines: dict[object, list[Cell]] = {}
    for cell, verdict in verdicts.items():
        if verdict in ("bug", "pass") and not cell.is_control:
            lines.setdefault(
                (cell.test, cell.variant, *cell.environment.position(cell.reproduction.info.varies)), []
            ).append(cell)
    for one, other in reversed([pair for line in lines.values() for pair in pairwise(line)]):
        if verdicts[one] != verdicts[other]:
            return (one, other) if verdicts[one] == "bug" else (other, one)
    return None


def _verdict(runs: Sequence[CellResult]) -> str:
    return repeats.most_telling(runs).verdict


def combined(runs: Sequence[CellResult]) -> CellResult:
    shown = repeats.most_telling(runs)
    alike = sum(run.verdict == shown.verdict for run in runs)
    return (
        shown
        if alike == len(runs)
        else msgspec.structs.replace(shown, detail=f"in {alike} of {len(runs)} runs: {shown.detail}")
    )
