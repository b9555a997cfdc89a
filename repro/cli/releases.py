"""`repro releases`: what is on the index but not in the matrix."""

from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.workflows.lock import unlisted_releases


@click.command("releases")
@options.as_json
@click.pass_obj
def command(root: Path, as_json: bool) -> int:
    """List the releases that are on the index but not in the matrix."""
    unlisted = unlisted_releases(Catalogue(root))
    lines = [f"{name} {', '.join(versions)}: not in matrix.toml." for name, versions in unlisted.items()]
    options.show(as_json, {"unlisted": unlisted}, "\n".join(lines) or "The matrix has every release on the index.")
    return 0
