"""What `--source` names: a folder or a repository's address. Its files are copied, and nothing of it runs here."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from repro.model.artifacts import PROJECT, SNAPSHOT, Artifact, Release, module_name
from repro.model.job import INSIDE
from repro.model.results import Subject
from repro.model.revision import Revision
from repro.packages import archives
from repro.packages.build_settings import SETTINGS_FILE, CheckoutSettings
from repro.packages.cache import Cache
from repro.packages.layout import library_layout, under
from repro.packages.resolve import today
from repro.sources import mirrors, trees
from repro.sources.git import GitFailed, Repository
from repro.sources.projects import Project, find_project
from repro.support.errors import HarnessError, UsageError

_IMPORT = re.compile(rb"^(?:import|from) ([A-Za-z_]\w*)", re.MULTILINE)
_INNER_TESTS = re.compile(r"/tests/|/(test_\w+|conftest)\.py$|^[^/]+/(?!test/).*_test\.py$")
_DOCS = re.compile(r"docs?/(?!.*\.py$)")
_TAG = re.compile(r"(?:.*?[-_/])??v?(\d+\.\d.*)")


class ProjectFiles(NamedTuple):
    library: dict[str, bytes]
    """By their names on the import path."""
    others: dict[str, bytes]
    """All else, as tests would find it."""


class Checkout:
    def __init__(self, cache: Cache, location: str, libraries: Mapping[str, bool]) -> None:
        """`libraries` are the catalogue's: for each, whether its declarations can be used."""
        self._cache, self._libraries = cache, libraries
        self.url = location if mirrors.is_url(location) else None
        self._name = ""
        self._modules: set[str] = set()
        if self.url:
            try:
                self.repository = mirrors.mirror(cache, self.url, *mirrors.BRANCHES)
            except GitFailed as error:
                raise UsageError(f"Cannot fetch the source: {error}. Check the address and the network.") from error
        else:
            self.repository = Repository(Path(location).expanduser().resolve())
            if not self.repository.folder.is_dir():
                raise UsageError(f"The source {location} is not a folder. Name a checkout or a repository's URL.")
        self.origin = self.repository

    def revisions(self, *refs: str | None) -> list[Revision]:
        """None stands for the working tree as it is now, or for a URL's default branch.

        What git ignores in the working tree's packages, such as a generated `_version.py`, is part of no change.
        So every revision gets it."""
        commits = [self.repository.commit(ref or "HEAD") if ref or self.url else None for ref in refs]
        listed = [trees.with_links_followed(self._tree(commit)) for commit in commits]
        layouts = [library_layout(tree) for tree in listed]
        # What one commit had stays part of the library, even if another deletes its __init__.py.
        self._modules.update(module for _, modules in layouts for module in modules)
        places = {root + module for root, modules in layouts for module in modules}
        ignored = trees.ignored_in(self.repository.folder, sorted(places)) if None in commits else {}
        return [self._revision(commit, tree, ignored) for commit, tree in zip(commits, listed, strict=True)]

    def project_files(self, revision: Revision) -> ProjectFiles:
        """Tests that lie inside a package are moved out of it, so that they can run against another revision's."""
        tree = trees.with_links_followed(self._tree(revision.subject.id if revision.subject.kind == "commit" else None))
        root, _ = library_layout(tree)
        places = {name: under(root, self._modules, name) for name in tree}
        library = trees.read(
            {place: tree[name] for name, place in places.items() if place and not _INNER_TESTS.search(place)}
        )
        others = {name: entry for name, entry in tree.items() if not places[name] and not _DOCS.match(name)}
        inner = {place: tree[name] for name, place in places.items() if place and _INNER_TESTS.search(place)}
        others |= {f"{INSIDE}/{place}": entry for place, entry in inner.items()}
        return ProjectFiles(library, trees.read(trees.without_media(others, ["test", "tests", "testing", INSIDE])))

    def messages(self, base: Revision, head: Revision) -> str:
        """Of the commits between the two."""
        last = head.subject.id if head.subject.kind == "commit" else "HEAD"
        return "\n".join(self.repository.lines("log", "--format=%B", f"{base.subject.id}..{last}", "--"))

    def descends_from(self, revision: Revision, version: str) -> bool | None:
        """Whether it holds the release's commit. None if the repository has no tag for that."""
        with suppress(GitFailed, HarnessError):
            commit = revision.subject.id if revision.subject.kind == "commit" else "HEAD"
            if Version(version) in _versions(self.repository.lines("tag", "--list")):
                return Version(version) in _versions(self.repository.lines("tag", "--merged", commit))
        return None

    def _tree(self, commit: str | None) -> trees.Tree:
        if commit is None:
            return trees.of_folder(self.repository.folder)
        return trees.of_commit(self.repository, commit, self._submodule)

    def _submodule(self, repository: Repository, commit: str, path: str, wanted: str) -> Repository:
        home = self.url or ""
        with suppress(GitFailed):
            home = home or self.origin.lines("remote", "get-url", "origin")[0]
        folder = self.origin.folder if repository is self.repository else repository.folder
        return mirrors.submodule(self._cache, home, repository, commit, path, wanted, folder)

    def _revision(self, commit: str | None, tree: trees.Tree, ignored: trees.Tree) -> Revision:
        root, _ = library_layout(tree)
        project = find_project(tree, partial(_text, tree))
        self._name = self._name or self._name_of(tree, root, project)
        version = self._tagged_version(commit)
        if project and self._libraries.get(self._name, True):
            # Anything else that is ignored may be what an earlier build left, and would hide a change to its source.
            tree = {name: entry for name, entry in ignored.items() if name.endswith(".py")} | tree
            contents = trees.read(trees.without_media(tree, [root + module for module in self._modules]))
            extra = {SETTINGS_FILE: msgspec.json.encode(CheckoutSettings(project.root, version))}
            draft = Artifact(self._name, "", PROJECT, "", project.requires_python, build=True)
            imports: frozenset[str] = frozenset()
        else:
            tree = ignored | tree
            contents = trees.read({new: tree[name] for name in tree if (new := under(root, self._modules, name))})
            # The library may ask for its own version, and nothing builds its metadata.
            metadata = f"Metadata-Version: 2.1\nName: {self._name}\nVersion: {version}\n"
            extra = {f"{module_name(self._name)}-{version}.dist-info/METADATA": metadata.encode()}
            draft = Artifact(self._name, "", SNAPSHOT, "")
            code = (content for name, content in contents.items() if name.endswith(".py"))
            imports = frozenset(module.decode() for content in code for module in _IMPORT.findall(content))
        stored = archives.store(self._cache, draft, archives.zipped(contents | extra))
        subject = Subject("commit" if commit else "tree", self._name, commit or stored.sha256[:16])
        offer = Release(subject.id, self._date(commit), (msgspec.structs.replace(stored, version=subject.id),))
        return Revision(subject, offer, paths=frozenset(contents), imports=imports - self._modules)

    def _name_of(self, names: Collection[str], root: str, project: Project | None) -> str:
        inside = (relative for name in names if (relative := under(root, self._modules, name)))
        sizes = Counter(relative.partition("/")[0].removesuffix(".py") for relative in inside)
        known = [name for name in self._libraries if module_name(name) in sizes]
        if name := max(known, key=lambda name: sizes[module_name(name)], default="") or (project and project.name):
            return name
        if not sizes and not project:
            raise UsageError("The source has no Python project or package at its top. Name the checkout's root.")
        return canonicalize_name(sizes.most_common(1)[0][0]) if sizes else "project"

    def _date(self, commit: str | None) -> str:
        try:
            return self.repository.describe(commit or "HEAD", "%cs")
        except GitFailed, HarnessError:
            return today()

    def _tagged_version(self, commit: str | None) -> str:
        """For a build that would ask git. It names no commit, so that two sides of a change get the same."""
        try:
            tags = self.repository.lines("describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", commit or "HEAD")
        except GitFailed, HarnessError:
            tags = []
        return str(max(_versions(tags), default="0"))


def _text(tree: trees.Tree, name: str) -> str:
    return trees.read({name: tree[name]})[name].decode("utf-8-sig", errors="replace")


def _versions(tags: list[str]) -> set[Version]:
    versions = set()
    for found in filter(None, map(_TAG.fullmatch, tags)):
        with suppress(InvalidVersion):
            versions.add(Version(found[1]))
    return versions
