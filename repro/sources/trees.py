"""The files of a commit or of a working tree. Both are read by the same rules, so that equal code comes out equal."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from repro.packages.layout import is_library_name
from repro.sources.git import GitFailed, Repository
from repro.support.errors import HarnessError, UsageError

SIZE_LIMIT = 512 * 2**20
LINK_DEPTH = 4
_LINK = "120000"
_LARGE = 2**18
# They can be a hundred times the library's size, and no build reads them.
_MEDIA = re.compile(r"(?i).*\.(gif|png|jpe?g|svg|webp|mp4|webm|pdf|ipynb|pkl|pth|npz|zip)")
FindSubmodule = Callable[[Repository, str, str, str], Repository]
"""From a repository, its commit, the submodule's path and its commit, to a repository that has the latter."""


class Entry(NamedTuple):
    size: int
    place: Path | tuple[Repository, str]
    """A file, or a repository and a blob."""
    is_link: bool = False


Tree = dict[str, Entry]


def of_commit(repository: Repository, commit: str, find_submodule: FindSubmodule) -> Tree:
    tree = {}
    for line in _names(repository.run("ls-tree", "-r", "-z", "--long", commit)):
        facts, _, name = line.partition("\t")
        mode, kind, blob, size = facts.split()
        if kind == "blob":
            # What a partial clone lacks is large.
            tree[name] = Entry(int(size) if size.isdigit() else _LARGE + 1, (repository, blob), mode == _LINK)
        elif is_library_name(name.partition("/")[0]):
            inner = of_commit(find_submodule(repository, commit, name, blob), blob, find_submodule)
            tree |= {f"{name}/{path}": entry for path, entry in inner.items()}
    return tree


def of_folder(folder: Path) -> Tree:
    """What git tracks or would add. Outside a repository, all but hidden folders and environments."""
    tree = {}
    for name in _listed(folder, "--cached", "--others") or _walked(folder):
        path = folder / name
        if path.is_symlink() or path.is_file():
            tree[name] = Entry(path.lstat().st_size, path, path.is_symlink())
        elif (path / ".git").exists() and is_library_name(name.partition("/")[0]):
            tree |= {posixpath.join(name, inner): entry for inner, entry in of_folder(path).items()}
    environments = tuple(name.removesuffix("pyvenv.cfg") for name in tree if name.endswith("/pyvenv.cfg"))
    return {name: entry for name, entry in tree.items() if not name.startswith(environments)}


def ignored_in(folder: Path, places: Iterable[str]) -> Tree:
    pathspecs = [f":(literal){place}" for place in places]
    names = _listed(folder, "--others", "--ignored", "--", *pathspecs) if pathspecs else []
    paths = {name: folder / name for name in names if not name.endswith(".pyc")}
    return {
        name: Entry(path.stat().st_size, path)
        for name, path in paths.items()
        if path.is_file() and not path.is_symlink()
    }


def with_links_followed(tree: Tree) -> Tree:
    """A link counts only if it leads to a file or a folder of the same tree."""
    links = read({name: entry for name, entry in tree.items() if entry.is_link})
    targets = {
        name: posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(to))) for name, to in links.items()
    }
    found = {name: entry for name, entry in tree.items() if not entry.is_link}
    for _ in range(LINK_DEPTH):
        count = len(found)
        for name, target in targets.items():
            if target in found:
                found[name] = found[target]
            elif not name.startswith(f"{target}/") and is_library_name(name.partition("/")[0]):
                found |= {
                    name + path[len(target) :]: entry for path, entry in found.items() if path.startswith(f"{target}/")
                }
        if len(found) == count:
            break
    return found


def without_media(tree: Tree, packages: Iterable[str]) -> Tree:
    """Leaves out pictures and the like, in folders that hold no part of the library."""
    kept = {name.partition("/")[0] for name in packages}
    code = {top for name in tree if name.endswith("/__init__.py") and is_library_name(top := name.partition("/")[0])}
    others = {top for name in tree if "/" in name and (top := name.partition("/")[0]) not in kept | code}
    return {
        name: entry
        for name, entry in tree.items()
        if not (
            name.partition("/")[0] in others
            and _MEDIA.fullmatch(name)
            and (entry.size > _LARGE or not is_library_name(name.partition("/")[0]))
        )
    }


def read(tree: Tree) -> dict[str, bytes]:
    if sum(entry.size for entry in tree.values()) > SIZE_LIMIT:
        raise UsageError(
            f"The source holds more than {SIZE_LIMIT >> 20} MiB. Move its data out, or have git ignore it."
        )
    contents = {}
    blobs: dict[Repository, dict[str, str]] = {}
    for name, entry in tree.items():
        if not isinstance(entry.place, Path):
            blobs.setdefault(entry.place[0], {})[name] = entry.place[1]
            continue
        try:
            contents[name] = os.fsencode(entry.place.readlink()) if entry.is_link else entry.place.read_bytes()
        except OSError as error:
            raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Make it readable.") from error
    for repository, wanted in blobs.items():
        contents.update(zip(wanted, repository.blobs(list(wanted.values())), strict=True))
    return contents


def _listed(folder: Path, *options: str) -> list[str]:
    try:
        return _names(
            Repository(folder).run("-c", "core.fsmonitor=false", "ls-files", "-z", "--exclude-standard", *options)
        )
    except GitFailed, HarnessError:
        return []


def _walked(folder: Path) -> Iterator[str]:
    for place, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(place, name))]
        folders[:] = [
            name
            for name in folders
            if not re.fullmatch(r"\..*|__pycache__|.*\.egg-info", name) and not Path(place, name, "pyvenv.cfg").exists()
        ]
        if place == str(folder):
            folders[:] = [name for name in folders if name not in ("build", "dist")]
        yield from (Path(place, name).relative_to(folder).as_posix() for name in (*names, *links))


def _names(listing: bytes) -> list[str]:
    return [name.rstrip("/") for name in os.fsdecode(listing).split("\0")[:-1]]
