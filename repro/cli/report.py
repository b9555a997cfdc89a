"""`repro report`: merge results and write the tables."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.model.results import Results, load_results
from repro.reporting import comment, outputs, plain
from repro.support import files, progress
from repro.support.errors import UsageError
lazy from repro.planning.selection import plan
lazy from repro.workflows.recorded import recorded_results


@click.command("report")
@click.argument("paths", metavar="[RESULTS]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="results", metavar="DIR", show_default=True)
@click.option("--record", is_flag=True, help="Make the tables from the record, in place of results.")
@click.option("--matrix", type=click.Choice(["core", "full"]), help="Fail unless every cell of this matrix is there.")
@click.option("--news", is_flag=True, help="Print, as Markdown, only what needs attention.")
@options.as_json
@click.pass_obj
def command(
    root: Path, paths: tuple[Path, ...], out: Path, record: bool, matrix: str | None, news: bool, as_json: bool
) -> int:
    """Merge results.json files, or folders of them, and write the tables.

    Exits 1 if a verdict differs from the record, or if a cell is missing or there twice."""
    outputs.check_replaceable(out)
    if record == bool(paths):
        raise UsageError("Name the results of a run, or else pass --record.")
    parts = [_recorded(Catalogue(root))] if record else [load_results(file) for file in _files_in(paths)]
    merged = _merge(parts)
    absent = _absent_shards(parts)
    if matrix:
        planned = plan(Catalogue(root), full=matrix == "full")
        present = {cell.id for cell in merged.cells}
        lacking = Counter(cell.environment.stack.name for cell in planned if cell.id not in present)
        absent += [f"{count} cells of {stack}" for stack, count in lacking.items()]
        merged.planned = len(planned)
    if any(part.partial or len(part.cells) < part.planned for part in parts):
        absent.append("the rest of a partial run")
    merged.partial = bool(absent)
    outputs.write_all(merged, out)
    options.show(as_json, merged, "" if as_json else comment.news(merged).rstrip() if news else plain.terminal(merged))
    twice = sum(len(part.cells) for part in parts) - len(merged.cells)
    surprising = len({cell.id for part in parts for cell in part.cells if cell.surprising})
    problems = [
        absent and f"Missing: {', '.join(absent)}.",
        twice and f"{twice} cells are in more than one file; the last is shown. Name each run once.",
        surprising and f"{surprising} cells differ from the record.",
        all(cell.verdict == "n/a" for cell in merged.cells) and "No cell ran.",
    ]
    for problem in filter(None, problems):
        progress.say(str(problem))
    return 1 if any(problems) else 0


def _recorded(catalogue: Catalogue) -> Results:

    return recorded_results(catalogue, catalogue.cases)


def _files_in(paths: Sequence[Path]) -> list[Path]:
    found = [file for path in paths for file in (sorted(path.rglob("results.json")) if path.is_dir() else [path])]
    if not found:
        raise UsageError(f"There is no results.json in {', '.join(map(str, paths))}. Name the --out of a run.")
    return found


def _merge(parts: Sequence[Results]) -> Results:
    releases: dict[str, list[str]] = {}
    for part in parts:
        for name, versions in part.releases.items():
            releases[name] = max(releases.get(name, []), versions, key=len)
    stated = [part.incomplete for part in parts]
    return Results(
        schema=files.SCHEMA,
        platform=", ".join(dict.fromkeys(part.platform for part in parts)),
        cells=list({cell.id: cell for part in parts for cell in part.cells}.values()),
        cases=list({(info.case, info.distilled): info for part in parts for info in part.cases}.values()),
        releases=releases,
        incomplete=None if None in stated else sorted({name for names in stated for name in names or ()}),
        yanked=sorted({release for part in parts for release in part.yanked}),
        message_appendix=max((part.message_appendix for part in parts), key=len),
        as_of=", ".join(dict.fromkeys(part.as_of for part in parts if part.as_of)),
        prereleases=any(part.prereleases for part in parts),
        is_the_record=any(part.is_the_record for part in parts),
        planned=sum(part.planned for part in parts),
    )


def _absent_shards(parts: Sequence[Results]) -> list[str]:
    present = {part.shard for part in parts if part.shard}
    counts = sorted({int(shard.partition("/")[2]) for shard in present})
    every = (f"{number}/{count}" for count in counts for number in range(1, count + 1))
    return [f"shard {shard}" for shard in every if shard not in present]
