"""Finds the cases that a change cannot reach, from traces of their runs on the base or on an earlier one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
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
from repro.support.errors import ReproError

_COMPILES = """\
import os, sysconfig
for name in {!a}:
    with open(os.path.join(sysconfig.get_paths()["purelib"], name), "rb") as source:
        compile(source.read(), name, "exec")
"""


class _Trace(msgspec.Struct):
    library: Artifact
    functions: list[str]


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
        return "trace", cell.name, digests.of(replace(cell, environment=others)).digest

    def recalled(cell: Cell) -> Sequence[str] | None:
        trace = runner.cache.recall(key(cell), _Trace)
        # The wheel of an earlier base may have left the cache.
        with suppress(ReproError):
            moved = between(trace.library, wheel(cell.environment)) if trace else None
            if trace and moved is not None and not moved.is_reached_by(trace.functions):
                return trace.functions
        return None

    changes: dict[Case, Difference] = {}
    for case, (before, after) in sides.items():
        if _can_be_traced(case, before, after) and (found := between(wheel(before), wheel(after))) is not None:
            changes[case] = found
    cells = {
        case: [replace(cell, control=None, traces_reach=True) for cell in case.cells([sides[case][0]])]
        for case in changes
    }
    traces = {cell: recalled(cell) for some in cells.values() for cell in some if not cell.inapplicable}
    # Nearly every case imports nearly every module, so a trace is only worth its run for a change inside functions.
    untraced = [cell for case in changes if changes[case].is_inside_functions for cell in cells[case]]
    untraced = [cell for cell in untraced if traces.get(cell, ()) is None]
    runner.run(untraced)
    for cell in untraced:
        if (functions := runner.reach(cell)) is not None:
            traces[cell] = functions
            runner.cache.keep(key(cell), _Trace(wheel(cell.environment), list(functions)))

    def is_unreached(case: Case) -> bool:
        own = [traces[cell] for cell in cells[case] if cell in traces]
        return bool(own) and all(trace is not None and not changes[case].is_reached_by(trace) for trace in own)

    unreached = list(filter(is_unreached, changes))
    heads = {sides[case][1].stack.python: case for case in unreached}
    return unreached if _compiles(runner, [(sides[case][1], changes[case]) for case in heads.values()]) else []


def _can_be_traced(case: Case, before: Environment, after: Environment) -> bool:
    if before.refusal or after.refusal or not (before.library and after.library):
        return False
    has_same_others = (before.stack, before.layers[:-1]) == (after.stack, after.layers[:-1])
    return has_same_others and not (case.has_writer or case.intermittent)


def _compiles(runner: Runner, heads: Sequence[tuple[Environment, Difference]]) -> bool:
    """An older Python may refuse a function's new syntax, and with it the whole module."""
    cells = [
        Cell(script_of(_COMPILES.format(sorted(change.files)).encode(), Path("/compiles.py"), None), head)
        for head, change in heads
    ]
    return not cells or all(result.verdict == "pass" for result in runner.run(cells, "compiling the changed files"))
