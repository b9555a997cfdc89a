"""Finds the two commits that differ by a pull request and nothing else, with git alone."""

import re
from collections.abc import Sequence

from repro.packages.cache import Cache
from repro.sources import mirrors
from repro.sources.checkouts import Checkout
from repro.sources.git import GitFailed, Repository
from repro.support.errors import ReproError, UsageError

_DEFAULT_BRANCHES = (
    mirrors.DEFAULT_BRANCH,
    "upstream/HEAD",
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
)
_BRANCHES = ("--branches", "--remotes")
_LASTING = re.compile(r"(?i)(^|/)(release|stable|maint|support|lts|dev(elop)?$|v?\d+(\.(\d+|x))+$|v\d+$)|\d\.x$")
_NUMBER = re.compile(r"^Merge pull request #(\d+)\b|\(#(\d+)\)$")


class UnknownChange(ReproError):
    """The history does not show which commits are the pull request's."""


def base_and_head(cache: Cache, checkout: Checkout, number: int, target_ref: str | None) -> tuple[str, str]:
    """If the commits have to be fetched, the checkout is pointed at our own copy of its repository."""
    target = checkout.repository.commit(target_ref) if target_ref else None
    ref = f"refs/pull/{number}"
    # All that actions/checkout leaves of a pull request is GitHub's trial merge.
    trial_merge = None if checkout.url else checkout.repository.find(f"refs/remotes/pull/{number}/merge")
    if trial_merge and not target:
        return checkout.repository.commit(f"{trial_merge}^"), trial_merge
    if checkout.url or not checkout.repository.find(f"{ref}/head"):
        checkout.repository = _with_pull_request(cache, checkout, ref)
    repository = checkout.repository
    defaults = [*filter(None, map(repository.find, _DEFAULT_BRANCHES))] or [*filter(None, [repository.find("HEAD")])]
    if not defaults:
        raise UsageError("The source has no commits. Name a clone of the library.")
    history = _History(repository, number, [target] if target else [*defaults, *_BRANCHES])
    tip = repository.find(f"{ref}/head")
    if landed := history.landed_as(tip, defaults):
        return repository.commit(f"{landed}^"), landed
    if tip is None:
        raise UsageError(
            f"Neither the source nor its remote has pull request {number}. Check the number and the network."
        )
    # GitHub's trial merge has the branch that the pull request is aimed at as its first parent.
    trial = repository.find(f"{ref}/merge^") if repository.find(f"{ref}/merge^2") == tip else None
    targets = [aim] if (aim := target or trial) else defaults
    forks = [fork for one in targets if (fork := repository.merge_base(one, tip))]
    if not forks:
        raise UsageError(f"Pull request {number} shares no history with its target. Name the target with --base.")
    (base, *_) = repository.lines("merge-base", "--independent", *forks)
    if base == tip:
        raise UnknownChange(
            f"Pull request {number} was fast-forwarded, which leaves no trace of its first commit. "
            "Name the commit before that with --base."
        )
    if not aim:
        history.check_aimed_at_default(base, tip)
    return base, tip


class _History:
    def __init__(self, repository: Repository, number: int, branches: Sequence[str]) -> None:
        self._repository, self._number, self._branches = repository, number, branches

    def landed_as(self, tip: str | None, defaults: Sequence[str]) -> str | None:
        """The merge or the squashed commit, on whichever branch. GitHub puts the number in its subject."""
        listed = self._repository.lines(
            "log", "--format=%H %P\t%s", *self._branches, *([f"^{tip}"] if tip else []), "--"
        )
        commits = [(*line.split("\t", 1),) for line in listed]
        named = [ids.split() for ids, subject in commits if _number_in(subject) == self._number]
        if tip:
            merges = [(ids.split()[0], _number_in(subject)) for ids, subject in commits if tip in ids.split()[2:]]
            if ours := [merge for merge, number in merges if number == self._number]:
                return ours[-1]
            unnamed = [merge for merge, number in merges if number is None]
            if len(unnamed) == 1 and not named and not self._is_on_a_branchs_own_line(tip):
                return unnamed[0]
        # A backport keeps the subject.
        on_default = [
            ids for ids in named if any(self._repository.merge_base(ids[0], one) == ids[0] for one in defaults)
        ]
        chosen = on_default if len(named) > 1 else named
        if len(chosen) > 1 or len(named) > 1 > len(chosen):
            raise UnknownChange(
                f"Several commits name pull request {self._number}. Name its change with --base and --head."
            )
        return chosen[0][0] if chosen else None

    def check_aimed_at_default(self, base: str, tip: str) -> None:
        """If another branch holds some of the commits, they may be that branch's, and not the pull request's."""
        first = self._repository.lines("rev-list", "--first-parent", f"{base}..{tip}", "--")[-1]
        listed = self._repository.lines(
            "for-each-ref",
            f"--contains={first}",
            "--format=%(objectname) %(refname:short)",
            "refs/heads",
            "refs/remotes",
        )
        has_one_author = len(set(self._repository.lines("log", "--format=%ae", f"{base}..{tip}", "--"))) == 1
        for commit, name in (line.split() for line in listed):
            # A branch that ends at the tip is the pull request's own, or one that was fast-forwarded to it.
            if commit != tip or _LASTING.search(name) or not has_one_author:
                raise UnknownChange(
                    f"Pull request {self._number} shares commits with the branch {name}, and git does not say "
                    "which are its own. Name its target, or the commit before its first, with --base."
                )

    def _is_on_a_branchs_own_line(self, tip: str) -> bool:
        """Then it was fast-forwarded there, and a later merge of that branch brings other people's commits too."""
        listed = self._repository.lines("rev-list", "--first-parent", "--parents", *self._branches, f"^{tip}", "--")
        return any(line.split()[1:2] == [tip] for line in listed)


def _number_in(subject: str) -> int | None:
    found = _NUMBER.search(subject)
    return int(found[1] or found[2]) if found else None


def _with_pull_request(cache: Cache, checkout: Checkout, ref: str) -> Repository:
    local = checkout.repository
    refspec = f"{ref}/*:{ref}/*"
    try:
        if checkout.url:
            return mirrors.mirror(cache, checkout.url, refspec)
        for remote in sorted({"upstream", "origin"} & set(local.lines("remote")), reverse=True):
            key = str(local.folder)
            # A partial clone cannot hand on what it lacks, so then all comes from the remote.
            if not any(line.lower().endswith(".promisor=true") for line in local.lines("config", "--list")):
                mirrors.mirror(cache, key, "refs/*:refs/local/*", "HEAD:refs/local-head")
            url = local.lines("remote", "get-url", remote)[0]
            ours = mirrors.mirror(cache, url, refspec, *mirrors.BRANCHES, key=key)
            if ours.find(f"{ref}/head"):
                return ours
    except GitFailed as error:
        raise UsageError(
            f"Cannot fetch the pull request: {error}. Check the network, or use --base and --head."
        ) from error
    return local
