"""`repro check`: does this change close the report?"""

from pathlib import Path
from typing import Any

import click
import msgspec

from repro.cli import options, session
from repro.judging.comparison import EXIT_CODES, Decision
from repro.model import results
from repro.model.results import CaseInfo
from repro.planning.constraints import merged
from repro.reporting import check_report, outputs
from repro.sources.mirrors import is_url
from repro.sources.pull_requests import UnknownChange
from repro.sources.requirements import requirement
from repro.support.errors import UsageError
from repro.workflows import changes
from repro.workflows.check import Comparison, compare
from repro.workflows.reproductions import DistilledCase, Named, is_file

_FORMS = "Name the change: --source with --pr or --base, or --release with --patch."


@click.command("check")
@click.argument("reproduction")
@options.source
@click.option("--pr", type=click.IntRange(1), metavar="N", help="A pull request of the source.")
@click.option("--base", metavar="REF", help="The commit before the change; with --pr, its target branch.")
@click.option("--head", metavar="REF", help="The commit after the change. Default: the working tree.")
@click.option("--release", metavar="REQ", help="The release that --patch changes.")
@click.option("--patch", type=click.Path(path_type=Path), metavar="FILE", help="From git diff or git format-patch.")
@options.repeat
@options.session
@options.out
@options.as_json
@click.pass_context
def command(
    ctx: click.Context,
    /,
    reproduction: str,
    source: str | None,
    pr: int | None,
    base: str | None,
    head: str | None,
    release: str | None,
    patch: Path | None,
    repeat: int,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Does this change close the report? Exits 0 for closes; 1 for breaks, still-open or partial; 3 for cannot-tell."""
    is_patch = release and patch and not (source or pr or base or head)
    if not is_patch and not (source and (pr or base) and not (pr and head) and not (release or patch)):
        raise UsageError(_FORMS)
    if out:
        outputs.check_replaceable(out, [*outputs.TABLES, outputs.COMMENT])
    with session.opened(ctx.obj, session.Flags(**flags), foreign=bool(pr) or is_url(source or "")) as opened:
        runner, named = opened.runner, opened.reproduction(reproduction)
        try:
            if release and patch:
                change = _patched(opened, named, reproduction, release, patch)
            else:
                change = changes.of_commits(runner, changes.checkout_of(runner, source or ""), pr, base, head)
            about = named.about(change.base.name)
        except (UnknownChange, DistilledCase) as error:
            compared = Comparison(
                Decision("cannot-tell", str(error)), CaseInfo(case=reproduction, report=None, title=reproduction)
            )
        else:
            compared = compare(runner, about, change, opened.constraints, repeat)
    # Branches move, so the command names the commits.
    sides = {"base": compared.base, "head": compared.head}
    commits = {side: subject.id for side, subject in sides.items() if subject and subject.kind == "commit" and not pr}
    return _show(compared, options.command_line(ctx, commits), out, as_json)


def _patched(opened: session.Session, named: Named, reproduction: str, release: str, patch: Path) -> changes.Change:
    if release[0].isdigit() and not is_file(reproduction):
        cases = opened.runner.catalogue.find(reproduction)
        release = f"{min(cases, key=lambda case: case.declared.distilled).library}=={release}"
    need = requirement(release, "--release")
    constraints = merged(opened.runner.catalogue.matrix, named.about(need.name), opened.constraints, [need.name])
    return changes.of_patch(opened.runner, need, patch, constraints)


def _show(compared: Comparison, command: str, out: Path | None, as_json: bool) -> int:
    found = results.complete(compared.cells, list(compared.cases or [compared.info]), {})
    comment = check_report.comment(compared, command)
    if out:
        outputs.write_all(found, out, comment)
    runs = {
        pair.name: {"base": [run.verdict for run in pair.before], "head": [run.verdict for run in pair.after]}
        for pair in (*compared.own, *compared.others)
    }
    sides = {"base": compared.base and compared.base.id, "head": compared.head and compared.head.id}
    extra = {**compared.decision._asdict(), **sides, "runs": runs, "command": command, "comment": comment}
    text = f"{check_report.terminal(compared, command)}\n\nTo paste into the pull request:\n\n{comment}"
    options.show(as_json, msgspec.structs.asdict(found) | extra, text)
    return EXIT_CODES[compared.decision.outcome]
