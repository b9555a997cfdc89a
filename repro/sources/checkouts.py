"""What `--source` names: a folder or a repository's address. Its files are copied, never built or run."""

import datetime
import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from repro.model.artifacts import module_name
from repro.packages.cache import Cache, digest
from repro.packages.unpack import library_layout, under
from repro.sources.git import GitFailed, Repository
from repro.sources.source import Source, make_source
from repro.support import progress
from repro.support.errors import HarnessError, UsageError
from repro.support.text import without_credentials

SIZE_LIMIT = 512 * 2**20
_LINK = "120000"


def is_url(location: str) -> bool:
    return bool(re.match(r"[a-z][a-z+]*://|[\w.-]+@[\w.-]+:", location))


def mirror(cache: Cache, url: str, *refspecs: str, key: str = "") -> Repository:
    """Fetch into a bare repository of ours."""
    name = digest(key or without_credentials(url))
    repository = Repository(cache.root / "repositories" / name)
    progress.say(f"fetching from {without_credentials(url)}")
    with cache.writing(), cache.locked(f"repository-{name}"):
        repository.folder.mkdir(parents=True, exist_ok=True)
        repository.run("init", "--quiet", "--bare", "--initial-branch=repro-default")
        repository.run("fetch", "--quiet", "--force", "--update-head-ok", "--no-write-fetch-head", "--", url, *refspecs)
    return repository


class Checkout:
    def __init__(self, cache: Cache, location: str, libraries: Sequence[str]) -> None:
        """`libraries` are the names under which the matrix knows what may be in it."""
        self._cache, self._libraries = cache, libraries
        self.url = location if is_url(location) else None
        self._name = ""
        self._modules: set[str] = set()
        if self.url:
            try:
                refspecs = ("refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*", "HEAD:refs/heads/repro-default")
                self.repository = mirror(cache, self.url, *refspecs)
            except GitFailed as error:
                raise UsageError(f"Cannot fetch the source: {error}. Check the address and the network.") from error
        else:
            self.repository = Repository(Path(location).expanduser().resolve())
            if not self.repository.folder.is_dir():
                raise UsageError(f"The source {location} is not a folder. Name a checkout or a repository's URL.")

    def source(self, ref: str | None) -> Source:
        """With no ref: the working tree as it is now, or a URL's default branch."""
        if ref is None and not self.url:
            return self._working_tree()
        commit = self.repository.commit(ref or "HEAD")
        listing = os.fsdecode(self.repository.run("ls-tree", "-r", "-z", "--long", commit)).split("\0")[:-1]
        entries = {name: facts.split() for facts, _, name in (line.partition("\t") for line in listing)}
        entries = {name: facts for name, facts in entries.items() if facts[1] == "blob"}
        chosen = self._library_files(entries)
        links = [name for name in chosen if entries[name][0] == _LINK]
        for name, target in zip(links, self.repository.blobs([entries[name][2] for name in links]), strict=True):
            # A link counts only if it leads to a file of the same commit.
            entries[name] = entries.get(posixpath.normpath(f"{posixpath.dirname(name)}/{os.fsdecode(target)}"), [_LINK])
        names = [name for name in chosen if entries[name][0] != _LINK]
        _check_size(sum(int(entries[name][3]) for name in names))
        blobs = self.repository.blobs([entries[name][2] for name in names])
        contents = {chosen[name]: blob for name, blob in zip(names, blobs, strict=True)}
        return make_source(self._cache, "commit", self._name, contents, self.repository.describe(commit, "%cs"), commit)

    def _working_tree(self) -> Source:
        folder = self.repository.folder

        def names(*patterns: str) -> list[str]:
            paths = (path for pattern in patterns for path in folder.glob(pattern))
            inside = (path for path in paths if path.is_file() and path.resolve().is_relative_to(folder))
            return [path.relative_to(folder).as_posix() for path in inside]

        root, modules = self._layout(names("*.py", "*/*.py", "*/*/__init__.py"))
        chosen = self._library_files(names(*(f"{root}{name}{tail}" for name in modules for tail in (".py", "/**/*"))))
        try:
            _check_size(sum((folder / name).stat().st_size for name in chosen))
            contents = {relative: (folder / name).read_bytes() for name, relative in chosen.items()}
        except OSError as error:
            raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Make it readable.") from error
        try:
            date = self.repository.describe("HEAD", "%cs")
        except (GitFailed, HarnessError):
            date = datetime.date.today().isoformat()
        return make_source(self._cache, "tree", self._name, contents, date)

    def _layout(self, names: Collection[str]) -> tuple[str, set[str]]:
        root, modules = library_layout(names)
        # What one commit had stays part of the library, even if another deletes its __init__.py.
        self._modules |= modules
        return root, self._modules

    def _library_files(self, names: Collection[str]) -> dict[str, str]:
        """Each file of the library, with its name on the import path. The first call also names the library."""
        root, modules = self._layout(names)
        chosen = {name: relative for name in names if (relative := under(root, modules, name))}
        if not self._name:
            if not chosen:
                raise UsageError("The source has no Python package at its top or in src/. Name the checkout's root.")
            sizes = Counter(relative.partition("/")[0].removesuffix(".py") for relative in chosen.values())
            known = [name for name in self._libraries if module_name(name) in sizes]
            self._name = max(known, key=lambda name: sizes[module_name(name)], default="") or canonicalize_name(
                sizes.most_common(1)[0][0]
            )
        return chosen


def _check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise UsageError(f"The source's packages hold more than {SIZE_LIMIT >> 20} MiB. Move the data out of them.")
