"""Finds the cases that a change cannot reach, from traces of their runs on the base or on an earlier one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from repro.catalogue.case import Case
from repro.catalogue.inputs import InputDigests
from repro.judging.reach import Difference, difference
from repro.model.artifacts import Artifact
from repro.model.cells import Cell
from repro.model.environment import Environment
from repro.packages import archives, unpack
from repro.running.runner import Runner
from repro.sources.scripts import script_of

_COMPILES = """\
import os, sysconfig
for name in {!a}:
    with open(os.path.join(sysconfig.get_paths()["purelib"], name), "rb") as source:
        compile(source.read(), name, "exec")
"""


class _Trace(msgspec.Struct):
    library: Artifact
    functions: list[str] | None
    """None if the case cannot be traced to its end on this library."""


def out_of_reach(runner: Runner, sides: Mapping[Case, tuple[Environment, Environment]]) -> list[Case]:
    """Only the base is traced, so a stranger's change can never decide what a later check leaves out."""
    digests = InputDigests(runner.catalogue)
    files = cache(lambda wheel: unpack.code_files(archives.fetch(runner.cache, wheel)))
    between = cache(lambda one, other: difference(files(one), files(other)))

    def wheel(environment: Environment) -> Artifact:
        assert environment.library is not None
        return runner.builder.wheel(environment.library, environment.stack.python)

    def key(cell: Cell) -> object:
        others = replace(cell.environment, library=None)
        return "trace", cell.name, cell.writes, digests.of(replace(cell, environment=others, writer=None)).digest

    def recalled(cell: Cell) -> _Trace | None:
        trace, library = runner.cache.recall(key(cell), _Trace), wheel(cell.environment)
        if trace is None or trace.library.sha256 == library.sha256:
            return trace
        # The wheel of an earlier base may have left the cache.
        if trace.functions is None or not archives.kept(runner.cache, trace.library):
            return None
        moved = between(trace.library, library)
        return None if moved is None or moved.is_reached_by(trace.functions) else trace

    changes: dict[Case, Difference] = {}
    for case, (before, after) in sides.items():
        if _can_be_traced(case, before, after) and (found := between(wheel(before), wheel(after))) is not None:
            changes[case] = found
    cells = {case: _traced_cells(case, sides[case][0]) for case in changes}
    traces = {cell: recalled(cell) for some in cells.values() for cell in some}
    # Nearly every case imports nearly every module, so a trace is only worth its run for a change inside functions.
    # What a reader runs depends on what was written, so the cells of a case are traced together.
    stale = [case for case in changes if changes[case].is_inside_functions and not all(map(traces.get, cells[case]))]
    untraced = [cell for case in stale for cell in cells[case]]
    runner.run(untraced)
    for cell in untraced:
        functions = runner.reach(cell)
        traces[cell] = _Trace(wheel(cell.environment), None if functions is None else list(functions))
        if runner.judgement(cell).verdict != "error":
            runner.cache.keep(key(cell), traces[cell])

    def is_unreached(case: Case) -> bool:
        own = [trace.functions if trace else None for trace in map(traces.get, cells[case])]
        return bool(own) and all(one is not None and not changes[case].is_reached_by(one) for one in own)

    unreached = list(filter(is_unreached, changes))
    heads = {sides[case][1].stack.python: case for case in unreached}
    return unreached if _compiles(runner, [(sides[case][1], changes[case]) for case in heads.values()]) else []


def _traced_cells(case: Case, base: Environment) -> list[Cell]:
    cells = [cell for cell in case.cells([base]) if not cell.inapplicable]
    writers = {cell.writer: replace(cell.writer, traces_reach=True) for cell in cells if cell.writer}
    readers = [
        replace(cell, control=None, writer=cell.writer and writers[cell.writer], traces_reach=True) for cell in cells
    ]
    return [*writers.values(), *readers]


def _can_be_traced(case: Case, before: Environment, after: Environment) -> bool:
    if before.refusal or after.refusal or not (before.library and after.library):
        return False
    has_same_others = (before.stack, before.layers[:-1]) == (after.stack, after.layers[:-1])
    return has_same_others and not case.intermittent


def _compiles(runner: Runner, heads: Sequence[tuple[Environment, Difference]]) -> bool:
    """An older Python may refuse a function's new syntax, and with it the whole module."""
    cells = [
        Cell(script_of(_COMPILES.format(sorted(change.files)).encode(), Path("/compiles.py"), None), head)
        for head, change in heads
    ]
    return not cells or all(result.verdict == "pass" for result in runner.run(cells, "compiling the changed files"))
