"""`repro affected`: the recorded bugs of an environment or a requirements file."""

import re
from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.reporting.affected_report import in_words
from repro.support.errors import ReproError, UsageError
from repro.workflows.affected import affected


@click.command("affected")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--python", metavar="X.Y", help="Your Python, which a requirements file does not say.")
@click.option("--written-by", metavar="VERSION", help="The release that wrote the files that you load.")
@options.as_json
@click.pass_obj
def command(root: Path, file: Path | None, python: str | None, written_by: str | None, as_json: bool) -> int:
    """List the recorded bugs of the active environment, or of the requirements in FILE. Nothing is run.

    Exits 1 if there are any, and 3 if the record cannot tell for these versions."""
    if python is not None and not re.fullmatch(r"\d+\.\d+(\.\d+)?", python):
        raise UsageError(f"{python!r} is not a version of Python. Write it like --python=3.10.")
    answer = affected(Catalogue(root), file, python, written_by)
    options.show(as_json, answer, in_words(answer))
    return 1 if answer.cases else 0 if answer.is_all_clear else ReproError.exit_code
