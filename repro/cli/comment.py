"""`repro comment`: show or post the answer of an earlier `check`."""

from pathlib import Path

import click
import msgspec

from repro.reporting import check_report
from repro.reporting.check_summary import CheckSummary
from repro.support import files, progress


class _Answer(msgspec.Struct):
    summary: CheckSummary


@click.command("comment")
@click.argument("answer", type=click.Path(path_type=Path))
@click.option(
    "--post", "event", type=click.Path(path_type=Path), metavar="EVENT", help="The file of a workflow_run event."
)
def command(answer: Path, event: Path | None) -> int:
    """Print ANSWER, the output of `repro check --json`, as Markdown. With --post, keep it as a comment on the pull
    request that a finished workflow run checked. Whatever ANSWER holds stays text."""
    text = check_report.comment(files.load(answer, _Answer, "Name what `repro check --json` printed.").summary)
    if event is None:
        click.echo(text.encode(), nl=False)
        return 0
    from repro.issues import github

    addresses = github.post(
        files.load(event, github.RunEvent, "Name $GITHUB_EVENT_PATH of a workflow_run event."), text
    )
    progress.say(
        f"the comment is at {', '.join(addresses)}" if addresses else "no open pull request has this commit as its tip"
    )
    return 0
