"""`repro sham`: try sham fixes on the cases."""

from collections.abc import Iterator
from pathlib import Path

import click

from repro.catalogue.cases import Catalogue, check_editable
from repro.cli import options
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.support.text import inert
from repro.workflows.shams import ShamTrial, try_shams

_DOES = {"swallows": "swallows the error", "returns": "returns at once"}


@click.command("sham")
@click.argument("names", nargs=-1, metavar="[CASE]...")
@click.option("--changed", is_flag=True, help="Only the cases that have changed since they last withstood them.")
@click.option("--update", is_flag=True, help="Note in the record which cases withstood them.")
@options.backend
@options.as_json
@click.pass_obj
def command(root: Path, names: tuple[str, ...], changed: bool, update: bool, backend: str | None, as_json: bool) -> int:
    """Make the failing function of each case swallow its error, and then return at once.

    Exits 1 if a case takes that for a fix, and 3 if one could not be tried."""
    catalogue = Catalogue(root)
    if update:
        check_editable(catalogue.root)
    cases = dict.fromkeys(case for name in names for case in catalogue.find(name)) or catalogue.cases
    with Runner(catalogue, Options(backend)) as runner, runner.cache.leased():
        trials = try_shams(runner, list(cases), changed, update)
    held, count = sum(trial.holds for trial in trials), sum(len(trial.runs) for trial in trials)
    total = f"{held} of {len(trials)} cases withstood {count} sham fixes."
    nothing = "No case with an exception as its symptom is left to try."
    lines = [line for trial in trials for line in _lines(trial)]
    data = [{"case": one.case, "holds": one.holds, "untried": one.untried, "runs": one.runs} for one in trials]
    options.show(as_json, {"cases": data}, inert("\n".join([*lines, total if trials else nothing])))
    return 0 if held == len(trials) else 1 if any(not (one.holds or one.untried) for one in trials) else 3


def _lines(trial: ShamTrial) -> Iterator[str]:
    if trial.untried:
        yield f"{trial.case} could not be tried: {trial.untried.rstrip('.')}."
    elif not trial.runs:
        yield f"{trial.case} fails in no function of a library, so there is none to change."
    elif trial.excuse and trial.accepted:
        yield f"{trial.case} may pass: {trial.excuse.rstrip('.')}."
    elif trial.excuse:
        yield f"{trial.case} passes with no sham. Remove its silence_is_the_fix."
    elif trial.accepted:
        for run in trial.accepted:
            yield f"{run.cell} passes if {run.sham.function} in {run.sham.file} {_DOES[run.sham.kind]}."
        yield "  Assert after the trigger that the work was done."
