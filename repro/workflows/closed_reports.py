"""The reports that a change says it closes, as reproductions."""

import os
import re
from contextlib import suppress
from functools import partial

from repro.catalogue.case import Case
from repro.catalogue.matrix import Matrix
from repro.issues.library import package_named
from repro.issues.threads import read_issue, server_name
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.planning.selection import cases_for
from repro.running.runner import Runner
from repro.sources.checkouts import Checkout
from repro.sources.git import GitFailed
from repro.support import progress
from repro.support.errors import HarnessError
from repro.workflows.changes import Change
from repro.workflows.reading import Reading
from repro.workflows.reproducing import Search
lazy from repro.issues import github

ISSUE_LIMIT = 3
# GitHub's keywords.
_CLOSES = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?://github\.com/)?([\w.-]+/[\w.-]+)?(?:#|/issues/)(\d+)"
)


def closed_reports(
    runner: Runner, checkout: Checkout, change: Change, flags: Constraints, description: str, pull_request: int | None
) -> list[Reproduction]:
    """Their cases. For a pull request on GitHub, also the code of an issue without one, if that shows on the base."""
    tracker = _tracker_of(checkout) if pull_request else ""
    if tracker and not description:
        description = _text_of(f"{tracker}#{pull_request}")
    said = _CLOSES.findall(f"{description}\n{checkout.messages(change.base, change.head)}")
    cases = cases_for(runner.catalogue, change.base.name)
    names = partial(_names, runner.catalogue.matrix, tracker)
    found: list[Reproduction] = [case for case in cases if any(names(case, *one) for one in said)]
    unknown = [one for one in said if tracker and not any(names(case, *one) for case in cases)]
    # The user who trusts a change has not said so of the issues that it names.
    for repository, number in list(dict.fromkeys(unknown))[:ISSUE_LIMIT] if runner.backend.name != "local" else ():
        if repository.lower() in ("", tracker.lower()):
            found += _shown_on_base(runner, f"{tracker}#{number}", change, flags)
    return found


def _names(matrix: Matrix, tracker: str, case: Case, repository: str, number: str) -> bool:
    """Where the source's tracker is not known, a bare number means the one that is named after the library."""
    meant = (repository or tracker).lower()
    homes = [home for home, _, own in (report.lower().partition("#") for report in case.reports) if own == number]
    if meant:
        return meant in homes
    return any(package_named(home.partition("/")[2], [case.library], matrix) == case.library for home in homes)


def _shown_on_base(runner: Runner, report: str, change: Change, flags: Constraints) -> list[Reproduction]:
    try:
        issue = read_issue(report)
    except HarnessError as error:
        progress.say(f"{report} is no evidence, since it cannot be read: {error}")
        return []
    search = Search(Reading(runner, issue, None, ()), flags)
    search.on(change.base)
    return [search.shown.candidate.script] if search.shown and not search.shown.is_through_noise else []


def _text_of(pull_request: str) -> str:

    try:
        thread = github.read_thread(pull_request, with_comments=False)
    except HarnessError as error:
        progress.say(f"only the commits say what it closes, since its description cannot be read: {error}")
        return ""
    return f"{thread.title}\n{thread.body}"


def _tracker_of(checkout: Checkout) -> str:
    addresses = [checkout.url] if checkout.url else []
    for remote in () if checkout.url else ("upstream", "origin"):
        with suppress(GitFailed):
            addresses += checkout.origin.lines("remote", "get-url", remote)
    on_github = re.compile(rf"[/@]{re.escape(server_name())}[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$")
    return next(
        (found[1] for found in map(on_github.search, addresses) if found), os.environ.get("GITHUB_REPOSITORY", "")
    )
