"""pytest's options -> the cells of the run, and what is expected of them."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from repro.catalogue.cases import Catalogue
from repro.catalogue.matrix import Matrix
from repro.model.cells import Cell
from repro.model.results import load_results
from repro.model.revision import Revision
from repro.packages.resolve import today
from repro.planning import selection
from repro.planning.expectations import Expectations
from repro.planning.latest import Night, plan_latest
from repro.running.runner import Runner
from repro.sources.checkouts import Checkout
from repro.support.errors import UsageError
from repro.workflows.changes import checkout_of
from repro.workflows.night_blame import NightBlame
from repro.workflows.recording import out_of_date


class Plan(NamedTuple):
    cells: list[Cell]
    expectations: Expectations
    night: Night | None = None
    blame: NightBlame | None = None


def plan_of(option: argparse.Namespace, catalogue: Catalogue, get_runner: Callable[[], Runner]) -> Plan:
    """A run on the locks needs no runner to be planned."""
    _check(option)
    matrix, full = catalogue.matrix, option.matrix == "full"
    night = _night(option) if option.matrix == "latest" else None
    if option.source is None and night is None:
        cells = selection.plan(catalogue, full, option.stack)
        is_partial = option.changed or option.unrecorded
        return Plan(out_of_date(catalogue, cells, option.changed) if is_partial else cells, Expectations(matrix))
    runner, revision, follows = get_runner(), None, None
    if option.source is not None:
        checkout = checkout_of(runner, option.source)
        (revision,) = checkout.revisions(option.ref)
        follows = partial(_follows, matrix, checkout, revision)
    expectations = Expectations(matrix, follows, is_latest=night is not None)
    if night:
        cells = plan_latest(catalogue, runner.planner, night, revision)
        return Plan(cells, expectations, night, NightBlame(runner, night, revision))
    assert revision is not None
    return Plan(selection.plan_source(catalogue, runner.planner, revision, full, option.stack), expectations)


def _check(option: argparse.Namespace) -> None:
    def given(*names: str) -> str:
        return next((f"--{name}" for name in names if getattr(option, name.replace("-", "_"))), "")

    if option.ref and option.source is None:
        raise UsageError("--ref needs --source=PATH_OR_URL.")
    if (flag := given("update", "changed", "unrecorded")) and option.source:
        raise UsageError(f"The record has releases only. Leave out --source, or {flag}.")
    if (flag := given("update", "changed", "unrecorded", "stack")) and option.matrix == "latest":
        raise UsageError(f"{flag} is for the locked matrix. Leave it out, or pass --matrix=full.")
    if (flag := given("as-of", "pre", "pins")) and option.matrix != "latest":
        raise UsageError(f"{flag} needs --matrix=latest.")


def _night(option: argparse.Namespace) -> Night:
    if option.pins:
        earlier = load_results(Path(option.pins))
        if not earlier.as_of or option.as_of or option.pre:
            raise UsageError("--pins takes the results.json of a --matrix=latest run, and no --as-of or --pre.")
        return Night(earlier.as_of, earlier.prereleases, earlier.cells)
    if (option.as_of or "") > today():
        raise UsageError(f"{option.as_of} has not come yet. Leave out --as-of for today.")
    return Night(option.as_of or today(), option.pre)


def _follows(matrix: Matrix, checkout: Checkout, revision: Revision, version: str) -> bool:
    by_tag = checkout.descends_from(revision, version)
    release = matrix.releases(revision.name)[version] if matrix.is_layered(revision.name) else None
    return by_tag if by_tag is not None else release is None or release.date <= revision.date
