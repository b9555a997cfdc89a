"""`repro try`: a plain script on every release."""

from pathlib import Path
from typing import Any

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.judging.verdicts import ScriptFails
from repro.model import results
from repro.model.cells import Cell, Script, Setting
from repro.packages.cache import Cache
from repro.planning import wishes
from repro.planning.grid import POINT_LIMIT, Grid
from repro.planning.packages import Outfitter
from repro.reporting import outputs
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.support import progress
from repro.support.errors import UsageError
from repro.support.parallel import in_parallel


@click.command("try")
@click.argument("script", type=click.Path(path_type=Path))
@options.across
@options.match
@click.option("--then", type=click.Path(path_type=Path), metavar="SCRIPT", help="Reads what the first one wrote.")
@options.environment
@options.out
@options.as_json
@click.pass_obj
def command(
    root: Path,
    /,
    script: Path,
    across: tuple[str, ...],
    match: str | None,
    then: Path | None,
    backend: str | None,
    timeout: float | None,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Run SCRIPT, unchanged, on every release that --across admits. Give --across twice for a grid."""
    catalogue, cache = Catalogue(root), Cache()
    needs = [wishes.requirement(text, "--across") for text in across]
    names = [need.name for need in needs]
    wished = wishes.from_flags(catalogue.matrix, **flags)
    for path in filter(None, (script, then)):
        wished = wishes.for_script(wished, path, every_python="python" in names)
    if not needs:
        raise UsageError('Say which releases to try, such as --across="stable-baselines>=2.6".')
    symptom = ScriptFails(wishes.checked_pattern(match), subject_is_python=names == ["python"])
    first, last = (Script(path.resolve(), symptom, names[0], tuple(names[1:])) for path in (script, then or script))
    with cache.leased(), Runner(catalogue, Options(backend, timeout)) as runner:
        runner.backend.check()
        grid = Grid(Outfitter(catalogue.matrix, cache, wished), needs)
        if then and len(grid.points) * len(grid.versions[names[0]]) > POINT_LIMIT:
            raise UsageError(f"With --then that is more than the limit of {POINT_LIMIT} cells. Narrow --across.")
        places = in_parallel(grid.setting, grid.points, width=4)
        cells = (
            _readers(first, last, places) if then else [Cell(first, place, inapplicable=why) for place, why in places]
        )
        found = results.complete(runner.run(cells), [last.info], grid.known)
    if out:
        outputs.write_all(found, out)
    heading = f"Stack: {', '.join(grid.stack_names) or 'none has wheels for these releases'}"
    options.show(as_json, found, "" if as_json else f"{heading}\n{outputs.terminal(found)}")
    passed = [cell for cell in found.cells if cell.verdict == "pass"]
    if passed and not any(names[0] in cell.versions for cell in passed):
        progress.say(f"the script was not seen to import {names[0]}, so a pass may say nothing about it")
    errors = [cell for cell in found.cells if cell.verdict == "error"]
    if errors:
        progress.say(f"{len(errors)} cells got no verdict: {errors[0].detail}")
    return 3 if errors or all(cell.verdict == "n/a" for cell in found.cells) else 0


def _readers(first: Script, last: Script, places: list[tuple[Setting, str]]) -> list[Cell]:
    writers = [Cell(first, place, writes=True) for place, why in places if not why]
    return [
        Cell(last, place, {results.WRITER: writer.setting.subject.id}, writer=writer, inapplicable=why)
        for place, why in places
        for writer in writers
        if writer.setting.axes == place.axes and ("python" not in last.varies or writer.setting.stack is place.stack)
    ]
