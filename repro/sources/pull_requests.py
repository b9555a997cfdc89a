"""Finds the two commits that a pull request stands for, with git alone."""

import re

from repro.packages.cache import Cache
from repro.sources.checkouts import Checkout, mirror
from repro.sources.git import GitFailed, Repository
from repro.support.errors import UsageError

_DEFAULT_BRANCHES = (
    "repro-default",
    "upstream/HEAD",
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
    "HEAD",
)


def base_and_head(cache: Cache, checkout: Checkout, number: int, target_ref: str | None) -> tuple[str, str]:
    """SingleFlight it is merged these are the merge and its first parent, which differ by the pull request alone.

    If the commits have to be fetched, the checkout is pointed at our own copy of its repository."""
    repository = checkout.repository
    target = (
        repository.commit(target_ref)
        if target_ref
        else next(filter(None, map(repository.find, _DEFAULT_BRANCHES)), None)
    )
    if target is None:
        raise UsageError("The source has no commits. Name a clone of the library.")
    ref = f"refs/pull/{number}"
    if checkout.url or not repository.find(f"{ref}/head"):
        repository = checkout.repository = _with_pull_request(cache, checkout, ref)
    head = repository.find(f"{ref}/head")
    if head is None:
        if merge := _merge_that_names(repository, target, number):
            return repository.commit(f"{merge}^"), merge
        raise UsageError(
            f"Neither the source nor its remote has pull request {number}. Check the number and the network."
        )
    if not target_ref:
        # GitHub's trial merge has the branch that the pull request is aimed at as its first parent.
        trial = repository.find(f"{ref}/merge^")
        tips = (repository.find("repro-default"), target)
        merged_into = next((tip for tip in tips if tip and repository.merge_base(tip, head) == head), None)
        target = merged_into or trial or repository.find("repro-default") or target
    base = repository.merge_base(target, head)
    if base is None:
        raise UsageError(f"Pull request {number} shares no history with its target. Name the target with --base.")
    if base != head:
        return base, head
    path = repository.path_between(head, target)
    mainline = set(repository.lines("rev-list", "--first-parent", target, "--"))
    merge = next(commit for commit in path if commit in mainline)
    return repository.commit(f"{merge}^"), merge


def _with_pull_request(cache: Cache, checkout: Checkout, ref: str) -> Repository:
    local = checkout.repository
    refspec = f"{ref}/*:{ref}/*"
    try:
        if checkout.url:
            return mirror(cache, checkout.url, refspec)
        for remote in sorted({"upstream", "origin"} & set(local.lines("remote")), reverse=True):
            key = str(local.folder)
            mirror(cache, key, "refs/*:refs/local/*", "HEAD:refs/local-head")
            url = local.lines("remote", "get-url", remote)[0]
            ours = mirror(cache, url, refspec, "HEAD:refs/heads/repro-default", key=key)
            if ours.find(f"{ref}/head"):
                return ours
    except GitFailed as error:
        raise UsageError(
            f"Cannot fetch the pull request: {error}. Check the network, or use --base and --head."
        ) from error
    return local


def _merge_that_names(repository: Repository, target: str, number: int) -> str | None:
    """GitHub puts the number in the subject of a merge or a squashed commit."""
    pattern = re.compile(rf"^\S+ Merge pull request #{number}\b|\(#{number}\)$")
    listed = repository.lines("rev-list", "--first-parent", "--pretty=oneline", "--no-abbrev-commit", target, "--")
    return next((line.split()[0] for line in listed if pattern.search(line)), None)
