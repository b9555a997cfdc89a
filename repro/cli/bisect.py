"""`repro bisect`: the release or commit where a verdict changes."""

from datetime import date, datetime
from pathlib import Path
from typing import Any

import click
import msgspec

from repro.cli import options, session
from repro.model import results
from repro.packages.resolve import today
from repro.reporting import bisect_report
from repro.sources.mirrors import is_url
from repro.sources.requirements import requirement
from repro.support.errors import UsageError
from repro.workflows import bisect, changes, over_time
from repro.workflows.reproductions import Named, chosen

FIRST_DAY = date(2015, 1, 1)
_DAY = click.DateTime(["%Y-%m-%d"])
_FORMS = "Give one --across; or --source with --base and --head; or --since with --with or --source."


@click.command("bisect")
@click.argument("reproduction")
@options.across
@options.source
@click.option("--base", metavar="REF", help="The older commit.")
@click.option("--head", metavar="REF", help="The newer commit. Default: HEAD.")
@click.option("--since", type=_DAY, metavar="DATE", help="Search the days from this one, for --with or --source.")
@click.option("--until", type=_DAY, metavar="DATE", help="Default: today.")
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
    since: datetime | None,
    until: datetime | None,
    repeat: int,
    as_json: bool,
    **flags: Any,
) -> int:
    """Find a release or commit at which a bug came or went; with --since, the dependency's release that did it.

    Exits 1 if the ends agree, and 3 if the place is hidden or could not be confirmed."""
    needs = [requirement(text, "--across") for text in across]
    is_over_time = since and (source or flags["adds"]) and not (needs or base)
    is_among_commits, is_among_releases = (
        source and base and not needs,
        len(needs) == 1 and not (source or base or head),
    )
    if not (is_over_time if since or until else is_among_commits or is_among_releases):
        raise UsageError(_FORMS)
    days = (since.date(), min(until or datetime.max, datetime.fromisoformat(today())).date()) if since else None
    if days and not FIRST_DAY <= days[0] < days[1]:
        raise UsageError(f"--since must lie between {FIRST_DAY} and {days[1]}. Give a day on which it was otherwise.")
    with session.opened(root, session.Flags(**flags), reproduction, foreign=is_url(source or "")) as opened:
        runner, named = opened.runner, opened.reproduction(reproduction)
        if days:
            finding = _over_time(opened, named, source, head, days, repeat)
        elif source and base:
            checkout = changes.checkout_of(runner, source)
            finding = bisect.among_commits(runner, named, checkout, base, head or "HEAD", opened.constraints, repeat)
        else:
            finding = bisect.among_releases(runner, named, needs[0], opened.constraints, repeat)
        text = bisect_report.terminal(finding)
    boundary = finding.bisection.boundary if finding.bisection.status == "confirmed" else None
    before, after, hidden_by = boundary or (None, None, ())
    found = msgspec.structs.asdict(results.complete(finding.cells, [finding.info], {}))
    runs = {point: [run.verdict for run in runs] for point, runs in finding.runs.items()}
    data = found | {"before": before, "after": after, "hidden_by": hidden_by, "runs": runs}
    data |= {"culprits": finding.culprits}
    if days:
        last = (
            msgspec.structs.asdict(finding.culprits[-1])
            if finding.culprits
            else dict.fromkeys(("package", "before", "after"))
        )
        data |= {"day": after, **last}
    options.show(as_json, data, text)
    return bisect_report.exit_code(finding)


def _over_time(
    opened: session.Session, named: Named, source: str | None, head: str | None, days: tuple[date, date], repeat: int
) -> bisect.Finding:
    """The library is the source, or else the first --with."""
    runner = opened.runner
    if opened.constraints.stack:
        raise UsageError("A stack's packages do not change with the day. Leave out --stack, or pass --python.")
    if source:
        (checkout,) = changes.checkout_of(runner, source).revisions(head)
        revision_on: over_time.RevisionOn = lambda _: checkout  # noqa: E731
    else:
        revision_on = over_time.release_on(runner, requirement(opened.flags.adds[0], "--with"))
    newest = revision_on(str(days[1]))
    reproduction = chosen(named, newest.name, opened.constraints, [newest])
    return over_time.among_days(
        runner, reproduction, revision_on, (str(days[0]), str(days[1])), opened.constraints, repeat
    )
