"""`repro check`: does this change close the report?"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import msgspec

from repro import backends
from repro.catalogue.cases import Case, Catalogue
from repro.cli import options
from repro.judging.comparison import EXIT_CODES, Answer
from repro.model import results
from repro.packages.cache import Cache
from repro.planning import wishes
from repro.planning.packages import Outfitter
from repro.planning.stacks import ranked
from repro.reporting import check_report, outputs
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources import checkouts, patches, pull_requests
from repro.sources.source import Source
from repro.support import files
from repro.support.errors import UsageError
from repro.workflows.check import Comparison, compare
from repro.workflows.target import read_target

_FORMS = "Name the change: --source with --pr or --base, or --release with --patch."


@click.command("check")
@click.argument("target", metavar="(REPORT | SCRIPT)")
@options.source
@click.option("--pr", type=click.IntRange(1), metavar="N", help="A pull request of the source.")
@click.option("--base", metavar="REF", help="The commit before the change; with --pr, its target branch.")
@click.option("--head", metavar="REF", help="The commit after the change. Default: the working tree.")
@click.option("--release", metavar="REQ", help="The release that --patch changes.")
@click.option("--patch", type=click.Path(path_type=Path), metavar="FILE", help="From git diff or git format-patch.")
@options.match
@options.environment
@options.out
@options.as_json
@click.pass_obj
def command(
    root: Path,
    /,
    target: str,
    source: str | None,
    pr: int | None,
    base: str | None,
    head: str | None,
    release: str | None,
    patch: Path | None,
    match: str | None,
    backend: str | None,
    timeout: float | None,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Does this change close the report? Exits 0 for closes; 1 for breaks, still-open or partial; 3 for cannot-tell."""
    catalogue, cache = Catalogue(root), Cache()
    asked = read_target(catalogue, target, match, wishes.from_flags(catalogue.matrix, **flags))
    real = [case for case in asked.cases if not case.declared.distilled]
    with cache.leased():
        if release and patch and not (source or pr or base or head):
            sources = _patched_release(catalogue, cache, asked.wishes, release, patch, real)
        elif source and (pr or base) and not (pr and head) and not (release or patch):
            backend = backends.for_source(backend, foreign=bool(pr) or checkouts.is_url(source))
            sources = _commits(cache, checkouts.Checkout(cache, source, [*catalogue.matrix.subjects]), pr, base, head)
        else:
            raise UsageError(_FORMS)
        base_subject, head_subject = (side.subject for side in sources)
        if asked.cases and not real:
            reason = "The case is distilled, so it does not run the change. Check with a script of your own."
            compared = Comparison(Answer("cannot-tell", reason), asked.cases[0].info, base_subject, head_subject)
        else:
            task = replace(asked, cases=real).task_for(base_subject.name)
            with Runner(catalogue, Options(backend, timeout)) as runner:
                compared = compare(runner, task, *sources, asked.wishes)
    return _show(compared, out, as_json)


def _patched_release(
    catalogue: Catalogue, cache: Cache, wished: wishes.Wishes, release: str, patch: Path, cases: list[Case]
) -> tuple[Source, Source]:
    need = wishes.requirement(
        f"{cases[0].library}=={release}" if cases and release[0].isdigit() else release, "--release"
    )
    outfitter = Outfitter(catalogue.matrix, cache, wished)
    newest = outfitter.releases(need)[-1]
    for tier in ranked(catalogue.matrix, wished, [need.name], newest.date):
        for stack in tier:
            if file := outfitter.file(newest, stack):
                return patches.release_and_patched(cache, file, newest.date, patch)
    raise UsageError(f"{need.name} {newest.version} has no wheel for these Pythons. Choose another release.")


def _commits(
    cache: Cache, checkout: checkouts.Checkout, pr: int | None, base: str | None, head: str | None
) -> tuple[Source, Source]:
    if pr:
        base, head = pull_requests.base_and_head(cache, checkout, pr, base)
    return checkout.source(base), checkout.source(head)


def _show(compared: Comparison, out: Path | None, as_json: bool) -> int:
    found = results.complete(compared.cells, compared.cases or [compared.info], {})
    comment = check_report.comment(compared)
    if out:
        outputs.write_all(found, out)
        files.write(out / "comment.md", comment)
    extra = {**compared.answer._asdict(), "base": compared.base.id, "head": compared.head.id, "comment": comment}
    text = f"{check_report.terminal(compared)}\n\nTo paste into the pull request:\n\n{comment}"
    options.show(as_json, msgspec.structs.asdict(found) | extra, text)
    return EXIT_CODES[compared.answer.outcome]
