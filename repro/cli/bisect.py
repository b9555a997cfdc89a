"""`repro bisect`: the release or commit where a verdict changes."""

from pathlib import Path
from typing import Any

import click
import msgspec

from repro.cli import options, session
from repro.model import results
from repro.reporting import bisect_report
from repro.sources.mirrors import is_url
from repro.sources.requirements import requirement
from repro.support.errors import UsageError
from repro.workflows import bisect, changes


@click.command("bisect")
@click.argument("reproduction")
@options.across
@options.source
@click.option("--base", metavar="REF", help="The older commit.")
@click.option("--head", metavar="REF", help="The newer commit. Default: HEAD.")
@options.repeat
@options.session
@options.as_json
@click.pass_obj
def command(
    root: Path,
    /,
    reproduction: str,
    across: tuple[str, ...],
    source: str | None,
    base: str | None,
    head: str | None,
    repeat: int,
    as_json: bool,
    **flags: Any,
) -> int:
    """Find a release or commit at which a bug came or went.

    Exits 1 if the ends agree, and 3 if the place is hidden or could not be confirmed."""
    needs = [requirement(text, "--across") for text in across]
    if not ((len(needs) == 1 and not (source or base or head)) or (source and base and not needs)):
        raise UsageError("Give one --across, or --source with --base and --head.")
    with session.opened(root, session.Flags(**flags), reproduction, foreign=is_url(source or "")) as opened:
        runner, named = opened.runner, opened.reproduction(reproduction)
        if source and base:
            checkout = changes.checkout_of(runner, source)
            finding = bisect.among_commits(runner, named, checkout, base, head or "HEAD", opened.constraints, repeat)
        else:
            finding = bisect.among_releases(runner, named, needs[0], opened.constraints, repeat)
        text = bisect_report.terminal(finding)
    boundary = finding.bisection.boundary if finding.bisection.status == "confirmed" else None
    before, after, hidden_by = boundary or (None, None, ())
    found = msgspec.structs.asdict(results.complete(finding.cells, [finding.info], {}))
    runs = {point: [run.verdict for run in runs] for point, runs in finding.runs.items()}
    options.show(as_json, found | {"before": before, "after": after, "hidden_by": hidden_by, "runs": runs}, text)
    return bisect_report.exit_code(finding)
