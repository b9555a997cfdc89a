"""`repro check`: does this change close the report?"""

from pathlib import Path
from typing import Any

import click
import msgspec

from repro.cli import options, session
from repro.judging.comparison import EXIT_CODES, Decision
from repro.model import results
from repro.planning.constraints import merged
from repro.reporting import answer, outputs
from repro.reporting.check_summary import summary_of
from repro.sources.mirrors import is_url
from repro.sources.pull_requests import UnknownChange
from repro.sources.requirements import requirement
from repro.support import files
from repro.support.errors import NothingToRun, UsageError
from repro.workflows import changes
from repro.workflows.change_tests import tests_of
from repro.workflows.check import Comparison, compare
from repro.workflows.reproductions import DistilledCase, Named, NamedCases, chosen
lazy from repro.workflows.closed_reports import closed_reports

_FORMS = "Name the change: --pr or --base, with --source if that is not this folder; or --release with --patch."


@click.command("check")
@click.argument("reproduction", required=False)
@options.source
@click.option("--pr", type=click.IntRange(1), metavar="N", help="A pull request of the source.")
@click.option("--base", metavar="REF", help="The commit before the change; with --pr, its target branch.")
@click.option("--head", metavar="REF", help="The commit after the change. Default: the working tree.")
@click.option("--release", metavar="REQ", help="The release that --patch changes.")
@click.option("--patch", type=click.Path(path_type=Path), metavar="FILE", help="From git diff or git format-patch.")
@click.option("--description", type=click.Path(path_type=Path), metavar="FILE", help="The pull request's text.")
@click.option("--gate", is_flag=True, help="Exit 1 for breaks, and 0 for every other outcome.")
@options.repeat
@options.session
@options.out
@options.as_json
@click.pass_context
def command(
    ctx: click.Context,
    /,
    reproduction: str | None,
    source: str | None,
    pr: int | None,
    base: str | None,
    head: str | None,
    release: str | None,
    patch: Path | None,
    description: Path | None,
    gate: bool,
    repeat: int,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Does this change close the report? With no REPRODUCTION, its own tests are the evidence.

    Exits 0 for closes; 1 for breaks, still-open or partial; 3 for cannot-tell."""
    source = source or (None if release or patch else ".")
    is_patch = release and patch and not (source or pr or base or head)
    if not is_patch and not (source and (pr or base) and not (pr and head) and not (release or patch)):
        raise UsageError(_FORMS)
    if out:
        outputs.check_replaceable(out, [*outputs.TABLES, outputs.COMMENT])
    if not reproduction and (is_patch or flags["match"] or flags["listed"]):
        raise UsageError("--patch, --match and --with-file need a reproduction: name a script, a test or a case.")
    said = files.read_text(description) if description else ""
    with session.opened(
        ctx.obj, session.Flags(**flags), reproduction, foreign=bool(pr) or is_url(source or "")
    ) as opened:
        runner, named, tests = opened.runner, reproduction and opened.reproduction(reproduction), None
        try:
            if release and patch and named:
                change = _patched(opened, named, release, patch)
            else:
                checkout = changes.checkout_of(runner, source or "")
                change = changes.of_commits(runner, checkout, pr, base, head)
            if named:
                evidence = [chosen(named, change.base.name, opened.constraints, [change.base])]
            else:
                tests = tests_of(checkout, change)
                evidence = [
                    *([tests.edited] if tests.edited.selections else []),
                    *closed_reports(runner, checkout, change, opened.constraints, said, pr),
                ]
        except (UnknownChange, DistilledCase, NothingToRun) as error:
            compared = Comparison(Decision("cannot-tell", str(error)), [])
        else:
            compared = compare(runner, evidence, change, opened.constraints, repeat, tests)
    # Branches move, so the command names the commits.
    sides = {"base": compared.base, "head": compared.head}
    commits: dict[str, str | None] = {
        side: subject.id for side, subject in sides.items() if subject and subject.kind == "commit" and not pr
    }
    _show(compared, options.command_line(ctx, commits | ({"description": None} if pr else {})), out, as_json)
    return int(compared.decision.outcome == "breaks") if gate else EXIT_CODES[compared.decision.outcome]


def _patched(opened: session.Session, named: Named, release: str, patch: Path) -> changes.Change:
    if release[0].isdigit() and isinstance(named, NamedCases):
        release = f"{named.library}=={release}"
    need = requirement(release, "--release")
    constraints = merged(opened.runner.catalogue.matrix, named.about(need.name), opened.constraints, [need.name])
    return changes.of_patch(opened.runner, need, patch, constraints)


def _show(compared: Comparison, command: str, out: Path | None, as_json: bool) -> None:
    found = results.complete(compared.cells, [*compared.evidence, *compared.cases], {})
    summary = summary_of(compared, command)
    comment = answer.comment(summary)
    if out:
        outputs.write_all(found, out, comment)
    runs = {
        pair.name: {"base": [run.verdict for run in pair.before], "head": [run.verdict for run in pair.after]}
        for pair in (*compared.own, *compared.others)
    }
    sides = {"base": compared.base and compared.base.id, "head": compared.head and compared.head.id}
    extra = {
        **compared.decision._asdict(),
        **sides,
        "runs": runs,
        "tests": [pair.name for pair in compared.own if ".py" in pair.name],
        "unreached": compared.unreached,
        "command": command,
        "summary": summary,
        "comment": comment,
    }
    text = f"{answer.terminal(summary)}\n\nTo paste into the pull request:\n\n{comment}"
    options.show(as_json, msgspec.structs.asdict(found) | extra, text)
