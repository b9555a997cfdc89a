"""`repro lock`: lock stacks and subjects."""

from pathlib import Path

import click

from repro.catalogue.cases import Catalogue, check_editable
from repro.cli import options
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.workflows.lock import relock


@click.command("lock")
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Lock everything again.")
@options.backend
@options.as_json
@click.pass_obj
def command(root: Path, names: tuple[str, ...], everything: bool, backend: str | None, as_json: bool) -> int:
    """Lock the named stacks and subjects, or else those that changed in matrix.toml."""
    catalogue = Catalogue(root)
    check_editable(catalogue.root)
    with Runner(catalogue, Options(backend)) as runner, runner.cache.leased():
        locked = relock(runner, names, everything)
    options.show(as_json, {"locked": locked}, f"Locked {', '.join(locked)}." if locked else "Every lock is current.")
    return 0
