"""Keeps one comment of ours up to date on a pull request."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import github
import msgspec
import requests
from github.PullRequest import PullRequest

from repro.support.errors import HarnessError, UsageError
from repro.support.text import without_credentials

MARKER = "<!-- rl-repro check -->"
_ACTIONS = "github-actions[bot]"


class _Owner(msgspec.Struct):
    login: str


class _Repository(msgspec.Struct):
    full_name: str
    owner: _Owner


class _Run(msgspec.Struct):
    head_sha: str
    head_branch: str
    head_repository: _Repository


class RunEvent(msgspec.Struct):
    """What GitHub itself says of a finished workflow run. The run's own output could name any pull request."""

    repository: _Repository
    workflow_run: _Run


def post(event: RunEvent, text: str) -> list[str]:
    """On each open pull request whose tip the run checked. Returns the comments' addresses."""
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")
    if not token:
        raise UsageError("There is no token. Set GITHUB_TOKEN to one that may write to pull requests.")
    run, address = event.workflow_run, os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    with (
        _telling(),
        github.Github(
            auth=github.Auth.Token(token), base_url=address, per_page=100, lazy=True, retry=github.GithubRetry(total=3)
        ) as client,
    ):
        # The event lists no pull request that comes from a fork.
        branch = f"{run.head_repository.owner.login}:{run.head_branch}"
        pulls = client.get_repo(event.repository.full_name).get_pulls(state="open", head=branch)
        return [_write(pull, f"{MARKER}\n{text}") for pull in pulls if pull.head.sha == run.head_sha]


def _write(pull: PullRequest, body: str) -> str:
    for comment in pull.get_issue_comments():
        # Anyone can start a comment with our marker.
        if comment.body.startswith(MARKER) and comment.user.login == _ACTIONS:
            if comment.body != body:
                comment.edit(body)
            return comment.html_url
    return pull.create_issue_comment(body).html_url


@contextmanager
def _telling() -> Iterator[None]:
    try:
        yield
    except github.GithubException as error:
        cause = error.data.get("message", "") if isinstance(error.data, dict) else error.message
        fix = "Give the job `pull-requests: write`" if error.status in (401, 403, 404) else "Run the job again"
        raise HarnessError(f"GitHub answered {error.status}: {cause}. {fix}.") from error
    except requests.RequestException as error:
        raise HarnessError(
            f"Cannot reach GitHub: {without_credentials(str(error))[:200]}. Run the job again."
        ) from error
