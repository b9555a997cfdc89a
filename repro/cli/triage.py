"""`repro triage`: from a pasted report to its versions and its case."""

from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.issues.paste import read_report
from repro.packages.cache import Cache
from repro.reporting.triage_report import in_words
from repro.support.errors import ReproError
from repro.workflows.triage import triage


@click.command("triage")
@click.argument("file")
@options.as_json
@click.pass_obj
def command(root: Path, file: str, as_json: bool) -> int:
    """Identify a pasted report: the releases it ran on, the known case it repeats, and the fix.

    FILE holds the report as it was pasted; - is standard input. Nothing in it is run.
    Exits 3 if there is nothing to go on."""
    report = read_report(file)
    catalogue, cache = Catalogue(root), Cache()
    with cache.leased():
        answer = triage(report, catalogue, cache)
    options.show(as_json, answer, in_words(answer))
    return 0 if answer.tells_something else ReproError.exit_code
