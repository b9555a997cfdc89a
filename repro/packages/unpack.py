"""Turns an archive into the files that belong on the import path. Nothing in it is ever run."""

import io
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from repro.packages.archives import SNAPSHOT
from repro.support.errors import HarnessError

SIZE_LIMIT = 4 * 2**30
_PIECE = 2**16
_NOT_THE_LIBRARY = re.compile(
    r"tests?|testing|docs?|examples?|benchmarks?|scripts|tools|build|setup|conftest|noxfile|versioneer|ez_setup"
    r"|(site|user)customize|test_.*"
)
_SOURCE_ROOTS = ("src/", "lib/", "")


def unpack(archive: Path, folder: Path) -> None:
    make_folder = cache(os.makedirs)
    with _readable(archive):
        for name, stream in _importable(archive):
            path = f"{folder}/{name}"
            make_folder(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                # In pieces: TensorFlow's largest file is over 200 MB.
                start = stream.read(_PIECE)
                file.write(start)
                shutil.copyfileobj(stream, file, _PIECE)
            if start.startswith((b"\x7fELF", b"#!")):
                os.chmod(path, 0o755)


def metadata_files(archive: Path) -> Iterator[tuple[str, bytes]]:
    """The files that declare dependencies. A wheel's are read without unpacking the rest."""
    wanted = re.compile(r"[^/]+\.(dist-info/METADATA|egg-info/requires\.txt)")
    with _readable(archive):
        yield from ((name, stream.read()) for name, stream in _importable(archive) if wanted.fullmatch(name))


def importable_files(archive: Path) -> Iterator[tuple[str, bytes]]:
    with _readable(archive):
        yield from ((name, stream.read()) for name, stream in _importable(archive))


def _importable(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each stream is open only until the next is asked for."""
    if archive.name == SNAPSHOT:
        return _members(archive)
    if archive.suffix == ".whl":
        return _wheel_files(archive)
    contents = {name.partition("/")[2]: stream.read() for name, stream in _members(archive)}
    return ((name, io.BytesIO(content)) for name, content in _sdist_files(contents))


@contextmanager
def _readable(archive: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise HarnessError(f"{archive.name} is not a readable archive: {error}. Leave this release out.") from error


def is_library_name(name: str) -> bool:
    """False for the top-level names that a project has besides its library."""
    return not _NOT_THE_LIBRARY.fullmatch(name)


def library_layout(names: Collection[str]) -> tuple[str, set[str]]:
    """In a source tree: the folder that belongs on the path, and the library's top-level names in it."""
    found = {}
    for root in _SOURCE_ROOTS:
        pattern = re.compile(re.escape(root) + r"([A-Za-z_]\w*)(/__init__)?\.py")
        matches = [match for name in names if (match := pattern.fullmatch(name))]
        found[root] = [match for match in matches if is_library_name(match[1])]
    # A package anywhere is a better sign than a loose module.
    root = max(found, key=lambda root: (any(match[2] for match in found[root]), bool(found[root])))
    return root, {match[1] for match in found[root]}


def under(root: str, top_levels: Collection[str], name: str) -> str | None:
    """The file's name on the import path, or None if it is not part of the library."""
    relative = name.removeprefix(root)
    belongs = name.startswith(root) and relative.partition("/")[0].removesuffix(".py") in top_levels
    return relative if belongs and not name.endswith(".pyc") else None


def _wheel_files(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    for name, stream in _members(archive):
        if not name.partition("/")[0].endswith(".data"):
            yield name, stream
        elif found := re.fullmatch(r"[^/]+/(?:pure|plat)lib/(.+)", name):
            yield found[1], stream


def _sdist_files(contents: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    root, top_levels = library_layout(contents)
    listings = sorted((name for name in contents if name.endswith(".egg-info/top_level.txt")), key=len)
    if listings:
        *parents, egg_info, _ = listings[0].split("/")
        beside = "".join(f"{parent}/" for parent in parents)
        declared = {name for name in contents[listings[0]].decode().split() if is_library_name(name)}
        if any(under(beside, declared, name) for name in contents):
            root, top_levels = beside, declared
        for name in contents:
            if name.startswith(f"{beside}{egg_info}/"):
                yield name.removeprefix(beside), contents[name]
    for name, content in contents.items():
        if relative := under(root, top_levels, name):
            yield relative, content


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Regular files only: a link could point out of the folder."""
    if archive.suffix in (".zip", ".whl"):
        with zipfile.ZipFile(archive) as zipped:
            _check(archive, {info.filename: info.file_size for info in zipped.infolist()})
            for info in zipped.infolist():
                if not info.is_dir():
                    with zipped.open(info) as stream:
                        yield info.filename, stream
        return
    with tarfile.open(archive) as tarred:
        members = [member for member in tarred if member.isfile()]
        _check(archive, {member.name: member.size for member in members})
        for member in members:
            if content := tarred.extractfile(member):
                yield member.name.removeprefix("./"), content


def _check(archive: Path, sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > SIZE_LIMIT:
        raise HarnessError(f"{archive.name} unpacks to more than {SIZE_LIMIT >> 30} GiB. Leave this release out.")
    for name in sizes:
        # "//" would become an absolute path once a leading folder is cut off.
        if ".." in name.replace("\\", "/").split("/") or re.search(r"^[/\\]|//|(^|/)[A-Za-z]:", name):
            raise HarnessError(f"{archive.name} would write outside its folder ({name!r}). Do not use this file.")
