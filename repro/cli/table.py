"""`repro table`: the record as Markdown, printed or kept up to date in files."""

import re
from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.reporting import manual
from repro.support import files, progress
from repro.support.errors import UsageError
from repro.workflows.recorded import recorded_results

_PLACE = re.compile(r"(?s)(<!-- repro table: (core|full) -->\n).*?(<!-- end -->)")


@click.command("table")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if a file is out of date.")
@click.pass_obj
def command(root: Path, paths: tuple[Path, ...], check: bool) -> int:
    """Print the record as Markdown, with nothing run.

    In each FILE, it fills the lines between `<!-- repro table: full -->`, or `core`, and `<!-- end -->`."""
    texts = {path: files.read_text(path) for path in paths}
    for path in (path for path, text in texts.items() if not _PLACE.search(text)):
        raise UsageError(f"{path} has no place for a table. Add the lines <!-- repro table: full --> and <!-- end -->.")
    if check and not paths:
        raise UsageError("--check needs the files to look at.")
    catalogue = Catalogue(root)
    results = recorded_results(catalogue, catalogue.cases)
    tables = {"core": manual.core_grid(results, catalogue.matrix.core), "full": manual.full_table(results)}
    filled = {
        path: _PLACE.sub(lambda found: f"{found[1]}\n{tables[found[2]]}\n\n{found[3]}", text)
        for path, text in texts.items()
    }
    stale = [path for path in paths if filled[path] != texts[path]]
    for path in stale:
        if check:
            progress.say(f"{path} differs from the record. Run `repro table {path}`.")
        else:
            files.write(path, filled[path])
    if not paths:
        click.echo(tables["full"])
    return int(check and bool(stale))
