"""`repro shell`: a shell, or a command, in a cell's environment."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.model.environment import Environment
from repro.model.job import Folder
from repro.model.results import load_results
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources.requirements import requirement
from repro.sources.script_files import Trust
from repro.sources.scripts import read_script
from repro.support import progress
from repro.support.errors import UsageError
from repro.workflows.finding_cells import cell_named

_DEBUGS = ["sh", "-c", 'exec python -m pdb "$CELL"']


@click.command("shell")
@click.argument("cell_id")
@click.argument("words", nargs=-1, metavar="[-- COMMAND]")
@click.option("--pdb", is_flag=True, help="Run the cell's case under the debugger.")
@click.option("--pins", is_flag=True, help="Only print its packages, as a requirements file.")
@click.option("--results", type=click.Path(path_type=Path), metavar="FILE", help="The results.json that has the cell.")
@click.option("--with", "adds", metavar="REQ", multiple=True, help="Add a package to a script's cell.")
@options.backend
@click.pass_obj
def command(
    root: Path,
    cell_id: str,
    words: tuple[str, ...],
    pdb: bool,
    pins: bool,
    results: Path | None,
    adds: tuple[str, ...],
    backend: str | None,
) -> int:
    """Open a shell in the environment of a cell, or run COMMAND there and exit with its status.

    For a case, `python "$CELL"` runs the cell."""
    if sum(map(bool, (words, pdb, pins))) > 1:
        raise UsageError("Give one of a command, --pdb and --pins.")
    earlier = load_results(results).cells if results else []
    with Runner(Catalogue(root), Options(backend)) as runner, runner.cache.leased():
        cell = cell_named(runner, cell_id, earlier, [str(requirement(text, "--with")) for text in adds])
        if pins:
            options.show(False, None, _pins(cell.environment))
            return 0
        is_a_case = isinstance(cell.reproduction, Case)
        if pdb and not is_a_case:
            raise UsageError("--pdb runs a case. For a script, end the command with: -- python -m pdb SCRIPT")
        if is_a_case and not (words or pdb):
            progress.say('`python "$CELL"` runs the cell, and `python -m pdb "$CELL"` debugs it. `exit` leaves.')
        if runner.backend.name == "local":
            return runner.interact(cell, _DEBUGS if pdb else words, None)
        return runner.interact(cell, *_with_its_script(_DEBUGS if pdb else words))


def _with_its_script(words: Sequence[str]) -> tuple[list[str], Folder]:
    """A container sees none of the user's files, so the script that is named goes in with those that it needs."""
    named = next((word for word in words if word.lower().endswith(".py") and os.path.isfile(word)), None)
    if named is None:
        return list(words), Folder({})
    script = read_script(Path(named), None, (), Trust.CONTAINED)
    return [script.place if word == named else word for word in words], script.folder


def _pins(environment: Environment) -> str:
    versions = dict(environment.versions)
    python = versions.pop("python")
    on_the_index = {one.name for one in (*environment.stack.pypi, *environment.layers)}
    from_conda = [name for name in versions if name not in on_the_index]
    lines = [f"# Python {python}. Install with: pip install --no-deps -r THIS_FILE"]
    lines += [f"{name}=={versions[name]}" for name in sorted(on_the_index & versions.keys())]
    if from_conda:
        lines += ["# These came from conda-forge, whose builds differ from the index's."]
        lines += [f"{name}=={versions[name]}" for name in sorted(from_conda)]
    return "\n".join(lines)
