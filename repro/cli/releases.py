"""`repro releases`: what is on the index but not in the matrix."""

from pathlib import Path

import click

from repro.catalogue.cases import Catalogue, check_editable
from repro.catalogue.inputs import InputDigests
from repro.cli import options, run
from repro.planning.selection import plan
from repro.reporting import comment, outputs
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.support.errors import ReproError
from repro.workflows.lock import relock
from repro.workflows.new_releases import add_unlisted, unlisted_releases
from repro.workflows.recording import out_of_date, update_record

_COMPLETE = "The matrix has every release on the index."


@click.command("releases")
@click.option("--add", is_flag=True, help="Add them, lock them, run their cells and record those.")
@options.backend
@click.option("--out", type=click.Path(path_type=Path), default="results", metavar="DIR", show_default=True)
@options.as_json
@click.pass_obj
def command(root: Path, add: bool, backend: str | None, out: Path, as_json: bool) -> int:
    """List the releases that are on the index but not in the matrix.

    With --add, it exits 1 if a new cell differs from the release before it, as when a bug is back."""
    if add:
        return _add(root, backend, out, as_json)
    unlisted = unlisted_releases(Catalogue(root))
    lines = [f"{name} {', '.join(versions)}: not in matrix.toml." for name, versions in unlisted.items()]
    options.show(as_json, {"unlisted": unlisted}, "\n".join(lines) or _COMPLETE)
    return 0


def _add(root: Path, backend: str | None, out: Path, as_json: bool) -> int:
    check_editable(root.resolve())
    outputs.check_replaceable(out)
    added = add_unlisted(Catalogue(root))
    with Runner(Catalogue(root), Options(backend)) as runner, runner.cache.leased():
        relock(runner)
    lines = [f"- Added {name} {', '.join(versions)}." for name, versions in added.items()] or [_COMPLETE]
    catalogue, code, count = Catalogue(root), 0, 0
    # An earlier run may have added them, and stopped before its cells were recorded.
    if out_of_date(catalogue, plan(catalogue, full=True), compares_inputs=False):
        digests = InputDigests(catalogue)
        arguments = ["--matrix=full", "--unrecorded", *([f"--backend={backend}"] if backend else [])]
        code, results = run.run_pytest(root, str(out), arguments, is_quiet=True)
        if results is None:
            raise ReproError("The new cells were not run. Mend what is told above, and run this again.")
        count = update_record(catalogue, digests, results.cells)
        lines += ["", comment.news(results).rstrip()]
    options.show(as_json, {"added": added, "recorded": count}, "\n".join(lines))
    return code
