"""`repro try`: a reproduction on every release."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import msgspec

from repro.cli import options, session
from repro.model.results import Results
from repro.reporting import answer, outputs, pins, plain
from repro.reporting.issue_summary import printed_blocks
from repro.sources.requirements import requirement
from repro.sources.scripts import read_script
from repro.support import progress
from repro.support.errors import UsageError
from repro.support.text import one_line
from repro.workflows.reproductions import Named, NamedCases, Searched
from repro.workflows.try_ import try_across
lazy from repro.cli.try_report import answered


@click.command("try")
@click.argument("reproduction")
@options.across
@click.option("--then", type=click.Path(path_type=Path), metavar="SCRIPT", help="Reads what the first one wrote.")
@options.session
@options.out
@options.as_json
@click.pass_context
def command(
    ctx: click.Context,
    /,
    reproduction: str,
    across: tuple[str, ...],
    then: Path | None,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Reproduce an issue: a file, - for standard input, owner/repo#N or a URL. Exits 3 if that fails.

    Or run a script, a test or a case on every release that --across admits. Give --across twice for a grid."""
    needs = [requirement(text, "--across") for text in across]
    if out:
        outputs.check_replaceable(out, [*outputs.TABLES, outputs.COMMENT])
    with session.opened(ctx.obj, session.Flags(**flags), reproduction) as opened:
        named = opened.reproduction(reproduction) if then is None else _reader(opened, Path(reproduction), then)
        if isinstance(named, Searched) or (isinstance(named, NamedCases) and not needs):
            return answered(opened, named, needs, options.command_line(ctx, {}), out, as_json)
        if not needs:
            raise UsageError('Say which releases to try, such as --across="name>=2.6".')
        about = named.about(needs[0].name, [need.name for need in needs[1:]])
        found, printed, boundary, culprits = try_across(opened.runner, about, needs, opened.constraints)
    if out:
        outputs.write_all(found, out)
    cause = pins.cause_in_words(boundary[0], boundary[1], culprits) if boundary else ""
    notes = [one_line(f"From {boundary[0].subject.id} to {boundary[1].subject.id}: {cause}")] if cause else []
    text = "" if as_json else "\n\n".join([plain.with_stacks(found), *answer.blocks(printed_blocks(printed)), *notes])
    options.show(as_json, msgspec.structs.asdict(found) | {"printed": printed, "culprits": culprits}, text)
    return _exit_code(found, needs[0].name)


def _reader(opened: session.Session, first: Path, then: Path) -> Named:
    writer = read_script(first, None, opened.flags.listed, opened.trust)
    return replace(read_script(then, opened.flags.match, opened.flags.listed, opened.trust), writer=writer)


def _exit_code(found: Results, library: str) -> int:
    passed = [cell for cell in found.cells if cell.verdict == "pass"]
    if passed and not any(library in cell.versions for cell in passed):
        progress.say(f"the script was not seen to import {library}, so a pass may say nothing about it")
    errors = [cell for cell in found.cells if cell.verdict == "error"]
    if errors:
        progress.say(f"{len(errors)} cells got no verdict: {errors[0].detail}")
    nothing_ran = all(cell.verdict == "n/a" or cell.signature == "not installable" for cell in found.cells)
    return 3 if errors or nothing_ran else 0
