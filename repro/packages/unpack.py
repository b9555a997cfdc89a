"""Turns an archive into files. Nothing in it is ever run."""

import hashlib
import os
import re
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import installer
lazy from installer.destinations import SchemeDictionaryDestination
lazy from installer.exceptions import InstallerError
lazy from installer.records import InvalidRecordEntry
lazy from installer.sources import WheelFile

from repro.model.artifacts import PROJECT, SNAPSHOT
from repro.model.stack import site_of
from repro.packages.layout import is_library_name, library_layout, under
from repro.support.errors import HarnessError

SIZE_LIMIT = 4 * 2**30
_DATA_FOLDER = re.compile(r"^[^/]+\.data/(?:pure|plat)lib/")
_BOOKKEEPING = re.compile(r"[^/]+\.(dist|egg)-info/(?!entry_points\.txt)")
warnings.filterwarnings("ignore", "Skip installing", RuntimeWarning)


def install(archive: Path, prefix: Path, python: str) -> None:
    """A wheel is installed as pip would. A snapshot or an sdist gives its library's files."""
    site = prefix / site_of(python)
    with readable(archive):
        if archive.suffix == ".whl":
            _install_wheel(archive, prefix, site)
            return
        site.mkdir(parents=True, exist_ok=True)
        write_files(site, importable_files(archive))


def write_files(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if content.startswith((b"\x7fELF", b"#!")):
            path.chmod(0o755)


def importable_files(archive: Path) -> Iterator[tuple[str, bytes]]:
    """Of a snapshot or an sdist."""
    return members(archive) if archive.name == SNAPSHOT else _sdist_files(project_files(archive))


def project_files(archive: Path) -> dict[str, bytes]:
    """Of an sdist, without its top folder; or of a checkout's copy."""
    return {name if archive.name == PROJECT else name.partition("/")[2]: content for name, content in members(archive)}


def code_files(archive: Path) -> dict[str, bytes]:
    """Equal for archives that install the same code, whatever their version and line endings."""
    return {
        re.sub(r"^[^/]+\.(data|dist-info)/", "", on_import_path(name)): content.replace(b"\r\n", b"\n")
        for name, content in members(archive)
        if not _BOOKKEEPING.match(name)
    }


def code_digest(archive: Path) -> str:
    total = hashlib.sha256()
    for place, content in sorted(code_files(archive).items()):
        total.update(place.encode(errors="replace") + hashlib.sha256(content).digest())
    return total.hexdigest()


def on_import_path(member: str) -> str:
    return _DATA_FOLDER.sub("", member)


def packages_among(members: Iterable[str]) -> list[str]:
    """The packages and modules that these files make. A namespace is shared, so its parts are named instead."""
    code = [on_import_path(name) for name in members if name.endswith((".py", ".so"))]
    regular = {name.removesuffix("/__init__.py") for name in code if name.endswith("/__init__.py")}
    found = set()
    for name in code:
        parts = name.split("/")
        depth = next((n for n in range(1, len(parts)) if "/".join(parts[:n]) in regular), len(parts))
        dotted = [*parts[: depth - 1], parts[depth - 1].partition(".")[0] if depth == len(parts) else parts[depth - 1]]
        if all(part.isidentifier() for part in dotted):
            found.add(".".join(dotted))
    return sorted(found)


@contextmanager
def readable(archive: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise HarnessError(f"{archive.name} is not a readable archive: {error}. Leave this release out.") from error


def members(archive: Path) -> Iterator[tuple[str, bytes]]:
    """Regular files only: a link could point out of the folder."""
    with readable(archive):
        if archive.suffix in (".zip", ".whl"):
            with _checked_zip(archive) as zipped:
                yield from ((info.filename, zipped.read(info)) for info in zipped.infolist() if not info.is_dir())
            return
        with tarfile.open(archive) as tarred:
            regular = [member for member in tarred if member.isfile()]
            _check(archive, {member.name: member.size for member in regular})
            for member in regular:
                if content := tarred.extractfile(member):
                    yield member.name.removeprefix("./"), content.read()


def _install_wheel(archive: Path, prefix: Path, site: Path) -> None:

    folders = {
        "purelib": site,
        "platlib": site,
        "scripts": prefix / "bin",
        "headers": prefix / "include",
        "data": prefix,
    }
    # A worker puts the environment's own interpreter in place of "python".
    destination = SchemeDictionaryDestination(
        {scheme: os.fspath(folder) for scheme, folder in folders.items()}, "python", "posix", overwrite_existing=True
    )
    with _checked_zip(archive) as zipped:
        try:
            installer.install(WheelFile(zipped), destination, {"INSTALLER": b"rl-repro\n"})
        except (InstallerError, InvalidRecordEntry, ValueError, KeyError, AssertionError) as error:
            raise HarnessError(f"{archive.name} is not a valid wheel: {error!r}. Leave this release out.") from error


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


@contextmanager
def _checked_zip(archive: Path) -> Iterator[zipfile.ZipFile]:
    with zipfile.ZipFile(archive) as zipped:
        _check(archive, {info.filename: info.file_size for info in zipped.infolist()})
        yield zipped


def _check(archive: Path, sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > SIZE_LIMIT:
        raise HarnessError(f"{archive.name} unpacks to more than {SIZE_LIMIT >> 30} GiB. Leave this release out.")
    for name in sizes:
        # "//" would become an absolute path once a leading folder is cut off.
        if ".." in name.replace("\\", "/").split("/") or re.search(r"^[/\\]|//|(^|/)[A-Za-z]:", name):
            raise HarnessError(f"{archive.name} would write outside its folder ({name!r}). Do not use this file.")
