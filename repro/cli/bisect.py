"""`repro bisect`: the release or commit where a verdict changes."""

from pathlib import Path
from typing import Any

import click
import msgspec

from repro import backends
from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.model import results
from repro.packages.cache import Cache
from repro.planning import wishes
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources import checkouts
from repro.support.errors import UsageError
from repro.support.text import one_line
from repro.workflows import bisect
from repro.workflows.target import read_target


@click.command("bisect")
@click.argument("target", metavar="(REPORT | SCRIPT)")
@options.across
@options.source
@click.option("--base", metavar="REF", help="The older commit.")
@click.option("--head", metavar="REF", help="The newer commit. Default: HEAD.")
@options.match
@options.environment
@options.as_json
@click.pass_obj
def command(
    root: Path,
    /,
    target: str,
    across: tuple[str, ...],
    source: str | None,
    base: str | None,
    head: str | None,
    match: str | None,
    backend: str | None,
    timeout: float | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Find the release or commit at which a bug came or went.

    Exits 1 if the ends agree, and 3 if unusable releases or commits hide the place."""
    catalogue, cache = Catalogue(root), Cache()
    wished = wishes.from_flags(catalogue.matrix, **flags)
    needs = [wishes.requirement(text, "--across") for text in across]
    asked = read_target(catalogue, target, match, wished, on_python=[need.name for need in needs] == ["python"])
    if not ((len(needs) == 1 and not (source or base or head)) or (source and base and not needs)):
        raise UsageError("Give one --across, or --source with --base and --head.")
    backend = backends.for_source(backend, foreign=checkouts.is_url(source or ""))
    with cache.leased(), Runner(catalogue, Options(backend, timeout)) as runner:
        runner.backend.check()
        if source and base:
            checkout = checkouts.Checkout(cache, source, [*catalogue.matrix.subjects])
            ends = [checkout.repository.commit(ref) for ref in (base, head or "HEAD")]
            task = asked.task_for(checkout.source(ends[1]).subject.name)
            finding = bisect.among_commits(runner, task, checkout, ends[0], ends[1], asked.wishes)
        else:
            task = asked.task_for(needs[0].name)
            finding = bisect.among_releases(runner, task, needs[0], asked.wishes)
    found = msgspec.structs.asdict(results.complete(finding.cells, [task.info], {}))
    extra = {"before": finding.before, "after": finding.after, "hidden_by": finding.hidden_by}
    options.show(as_json, found | extra, "\n".join(map(one_line, finding.lines)))
    return finding.exit_code
