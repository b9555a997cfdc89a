"""`repro new`: write a case for an issue or a script, lock what it needs, and run it."""

import os
from pathlib import Path
from typing import Any

import click

from repro.catalogue import is_catalogue
from repro.catalogue.cases import Catalogue, check_editable
from repro.catalogue.matrix import BUILT_IN
from repro.cli import options, run, session
from repro.issues.threads import read_issue
from repro.model.results import load_results
from repro.reporting import outputs
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources.requirements import requirement
from repro.sources.scripts import check_pattern
from repro.support import progress
from repro.support.errors import UsageError
from repro.workflows.lock import relock
from repro.workflows.new_case import script_as_issue, write_case
from repro.workflows.reading import Reading
from repro.workflows.reproductions import is_file, is_issue

NEW_CATALOGUE = Path("compat")


@click.command("new")
@click.argument("reproduction")
@click.option("--name", help="The case's name. Default: from the file's name or the issue's title.")
@click.option("--across", metavar="REQ", help="The library, and the releases to look at.")
@options.session
@click.option("--out", type=click.Path(path_type=Path), default="results", metavar="DIR", show_default=True)
@click.pass_context
def command(
    ctx: click.Context, /, reproduction: str, name: str | None, across: str | None, out: Path, **flags: Any
) -> int:
    """Write a case for an issue, a script or a test, lock what it needs, run it and record it.

    Exits 3 if the bug is not reproduced, or if the case does not show it."""
    root, given = _catalogue(ctx), session.Flags(**flags)
    check_editable(root)
    check_pattern(given.match)
    outputs.check_replaceable(out)
    with session.opened(root if is_catalogue(root) else BUILT_IN, given, reproduction, foreign=True) as opened:
        catalogue, backend = opened.runner.catalogue, opened.runner.backend.name
        if not (is_issue(catalogue, reproduction) or is_file(reproduction)):
            raise UsageError(
                f"That is a case already: {catalogue.find(reproduction)[0].path}. Name an issue or a script."
            )
        issue = read_issue(reproduction) if is_issue(catalogue, reproduction) else script_as_issue(reproduction)
        reading = Reading(opened.runner, issue, given.match, given.listed)
        path = write_case(reading, requirement(across, "--across") if across else None, opened.constraints, root, name)
    progress.say(f"wrote {os.path.relpath(path)}")
    with Runner(Catalogue(root), Options(backend)) as runner, runner.cache.leased():
        relock(runner)
    ctx.obj = root
    arguments = ("--matrix=full", "--update", f"--backend={backend}", "--unrecorded", "-k", f"{path.stem}[")
    ctx.invoke(run.command, out=str(out), timeout=given.timeout, arguments=arguments)
    cells = [cell for cell in load_results(out / "results.json").cells if cell.case == path.stem]
    is_shown = any(cell.verdict == "bug" for cell in cells)
    advice = (
        "Read it before you run it uncontained, and assert at its end that the work was done."
        if is_shown
        else "But no cell of the matrix shows the bug. Add to its `needs` what `repro try` ran it with."
    )
    if is_shown and any(cell.verdict in ("other", "blocked") for cell in cells):
        advice += " Some releases give no answer: bound `needs` if they lack the feature, and else give `causes`."
    advice += " After an edit, record it again with `repro run --matrix=full --changed --update`."
    click.echo(f"The case is {os.path.relpath(path)}. {advice}")
    return 0 if is_shown else 3


def _catalogue(ctx: click.Context) -> Path:
    """The one that was named; ours, inside a checkout of it; or else the project's own."""
    is_named = ctx.parent and ctx.parent.get_parameter_source("catalogue") is not click.core.ParameterSource.DEFAULT
    is_ours = Path.cwd().resolve().is_relative_to(BUILT_IN.parent)
    return Path(ctx.obj if is_named or is_ours else NEW_CATALOGUE).resolve()
