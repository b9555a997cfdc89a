"""Reads a thread from GitHub, and keeps one comment of ours up to date there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

import github
import msgspec
import requests
from github.IssueComment import IssueComment

from repro.support.errors import HarnessError, UsageError
from repro.support.text import without_credentials

MARKER = "<!-- rl-repro check -->"
COMMENT_LIMIT = 200
RATE_LIMIT_SECONDS = 120
_ACTIONS = "github-actions[bot]"


class Thread(NamedTuple):
    title: str
    body: str
    date: str
    comments: list[tuple[bool, str]]
    """Whether the thread's author wrote it, and its text."""


class _Owner(msgspec.Struct):
    login: str


class _Repository(msgspec.Struct):
    full_name: str
    owner: _Owner


class _Run(msgspec.Struct):
    head_sha: str
    head_branch: str
    head_repository: _Repository


class _Issue(msgspec.Struct):
    number: int


class Event(msgspec.Struct):
    """What GitHub itself says of a finished workflow run, or of an issue. The answer could name any thread."""

    repository: _Repository
    workflow_run: _Run | None = None
    issue: _Issue | None = None


def read_thread(report: str, with_comments: bool = True) -> Thread:
    """An issue or a pull request. A public one needs no token."""
    repository, _, number = report.partition("#")
    with _client(f"Check that {report} exists, or set GITHUB_TOKEN to a token that may read it") as client:
        issue = client.get_repo(repository).get_issue(int(number))
        author, listed = issue.user.login, islice(issue.get_comments(), COMMENT_LIMIT) if with_comments else ()
        comments = [(one.user.login == author, one.body) for one in listed if not one.body.startswith(MARKER)]
        return Thread(issue.title, issue.body or "", issue.created_at.date().isoformat(), comments)


def post(event: Event, text: str) -> list[str]:
    """On the event's issue, or on each open pull request whose tip its run checked. Returns the addresses."""
    if not _token():
        raise UsageError("There is no token. Set GITHUB_TOKEN to one that may write comments.")
    body, run = f"{MARKER}\n{text}", event.workflow_run
    with _client(f"Give the job `{'issues' if event.issue else 'pull-requests'}: write`") as client:
        repository = client.get_repo(event.repository.full_name)
        if event.issue:
            issue = repository.get_issue(event.issue.number)
            return [(_updated(issue.get_comments(), body) or issue.create_comment(body)).html_url]
        if run is None:
            raise UsageError("The event is neither of an issue nor of a workflow run. Name $GITHUB_EVENT_PATH of one.")
        # The event lists no pull request that comes from a fork.
        pulls = repository.get_pulls(state="open", head=f"{run.head_repository.owner.login}:{run.head_branch}")
        return [
            (_updated(pull.get_issue_comments(), body) or pull.create_issue_comment(body)).html_url
            for pull in pulls
            if pull.head.sha == run.head_sha
        ]


def _updated(comments: Iterable[IssueComment], body: str) -> IssueComment | None:
    for comment in comments:
        # Anyone can start a comment with our marker.
        if comment.body.startswith(MARKER) and comment.user.login == _ACTIONS:
            if comment.body != body:
                comment.edit(body)
            return comment
    return None


def _token() -> str:
    return os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or ""


@contextmanager
def _client(if_refused: str) -> Iterator[github.Github]:
    try:
        with github.Github(
            auth=github.Auth.Token(_token()) if _token() else None,
            base_url=os.environ.get("GITHUB_API_URL") or "https://api.github.com",
            per_page=100,
            lazy=True,
            seconds_between_requests=0,
            retry=github.GithubRetry(total=3, max_rate_limit_wait=RATE_LIMIT_SECONDS),
        ) as client:
            yield client
    except github.RateLimitExceededException as error:
        fix = "Try again in an hour" if _token() else "Set GITHUB_TOKEN, which has a higher one"
        raise HarnessError(f"GitHub's rate limit is reached. {fix}.") from error
    except github.GithubException as error:
        cause = error.data.get("message", "") if isinstance(error.data, dict) else error.message
        fix = if_refused if error.status in (401, 403, 404) else "Run it again"
        raise HarnessError(f"GitHub answered {error.status}: {cause}. {fix}.") from error
    except requests.RequestException as error:
        cause = without_credentials(str(error))[:200]
        raise HarnessError(f"Cannot reach GitHub: {cause}. Check the network, then run it again.") from error
