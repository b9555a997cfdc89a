"""Our own copies of repositories. The user's is only ever read."""

import re
from pathlib import Path

from repro.packages.cache import Cache, digest
from repro.packages.eviction import disk_bytes
from repro.sources.git import GitFailed, Repository
from repro.support import progress
from repro.support.errors import UsageError
from repro.support.text import without_credentials

DEFAULT_BRANCH = "refs/repro/default"
BRANCHES = ("refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*", f"HEAD:{DEFAULT_BRANCH}")


def is_url(location: str) -> bool:
    return bool(re.match(r"[a-z][a-z+]*://|[\w.-]+@[\w.-]+:", location))


def mirror(cache: Cache, url: str, *refspecs: str, key: str = "", anonymous: bool = False) -> Repository:
    name = digest(key or without_credentials(url))
    repository = Repository(cache.root / "repositories" / name, is_a_mirror=True)
    progress.step(f"fetching from {without_credentials(url)}")
    with cache.writing(), cache.locked(f"repository-{name}"):
        repository.folder.mkdir(parents=True, exist_ok=True)
        size = disk_bytes(repository.folder)
        settings = ("-c", "credential.helper=", "-c", "http.extraHeader=") if anonymous else ()
        if not (repository.folder / "refs").exists():
            # Objects cannot be fetched into a repository of another hash, and the user's default may be either.
            tip = repository.run(*settings, "ls-remote", "--", url, "HEAD").partition(b"\t")[0]
            repository.run("init", "--quiet", "--bare", f"--object-format={'sha256' if len(tip) == 64 else 'sha1'}")
        repository.run("symbolic-ref", "HEAD", DEFAULT_BRANCH)
        # Without --prune, a branch or a trial merge that is gone upstream would still speak for it.
        options = ("--quiet", "--force", "--prune", "--update-head-ok", "--no-write-fetch-head")
        repository.run(*settings, "fetch", *options, "--", url, *refspecs)
        cache.mark_used(repository.folder)
        cache.grew(max(0, disk_bytes(repository.folder) - size))
    return repository


def submodule(
    cache: Cache, home: str, repository: Repository, commit: str, path: str, wanted: str, folder: Path
) -> Repository:
    """The copy below the user's `folder` if it has the commit, or else ours.

    `home` is the address of the enclosing repository."""
    local = Repository(folder / path)
    if (local.folder / ".git").exists() and local.find(wanted):
        return local
    try:
        settings = dict(
            line.split("=", 1) for line in repository.lines("config", f"--blob={commit}:.gitmodules", "--list")
        )
        key = next(key for key, value in settings.items() if key.endswith(".path") and value == path)
        url = settings[key.removesuffix("path") + "url"]
        is_relative = url.startswith(("./", "../"))
        while url.startswith("../"):
            url, home = url[3:], re.split(r"[/:](?=[^/:]+/?$)", home)[0]
        url = f"{home}/{url.removeprefix('./')}" if is_relative else url
        # The address may be a stranger's choice, and must not lead to the user's private repositories.
        if not url.startswith("https://"):
            raise GitFailed(f"only https addresses are fetched, and its own is {without_credentials(url)}")
        return mirror(cache, without_credentials(url), f"{wanted}:refs/repro/{wanted}", anonymous=True)
    except (GitFailed, StopIteration, KeyError) as error:
        raise UsageError(
            f"Cannot read the submodule {path} at {wanted[:12]}: {error}. Run `git submodule update --init` in a clone."
        ) from error
