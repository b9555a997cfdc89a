"""`repro comment`: show or post the answer of an earlier `check`, or `try` of an issue."""

from pathlib import Path

import click
import msgspec

from repro.reporting.answer import Answer, comment
from repro.support import files, progress
lazy from repro.issues import github


class _Output(msgspec.Struct):
    summary: Answer


@click.command("comment")
@click.argument("answer", type=click.Path(path_type=Path))
@click.option("--post", "event", type=click.Path(path_type=Path), metavar="EVENT", help="The file of a GitHub event.")
def command(answer: Path, event: Path | None) -> int:
    """Print ANSWER, the --json of `check` or of `try ISSUE`, as Markdown. With --post, keep it as a comment on the
    event's issue, or on the pull request that its workflow run checked. Whatever ANSWER holds stays text."""
    text = comment(files.load(answer, _Output, "Name what `repro check --json` printed.").summary)
    if event is None:
        click.echo(text.encode(), nl=False)
        return 0

    addresses = github.post(
        files.load(event, github.Event, "Name $GITHUB_EVENT_PATH of a workflow_run or issues event."), text
    )
    progress.say(
        f"the comment is at {', '.join(addresses)}" if addresses else "no open pull request has this commit as its tip"
    )
    return 0
