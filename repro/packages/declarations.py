"""What a wheel declares: its requirements, extras and Pythons; and which modules it holds."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser

import msgspec
from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from repro.model.artifacts import Artifact
from repro.model.constraints import parsed
from repro.packages import archives, index, unpack
from repro.packages.cache import Cache
lazy from repro.packages import remote_zip

# A smaller wheel is downloaded whole, which takes fewer requests and is usually needed anyway.
READ_IN_PLACE = 8 * 2**20
_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")
_NAME_AND_MARKER = re.compile(r"\s*([\w.-]+\s*(?:\[.*?\])?)[^;]*(;.*)?")


class Declarations(msgspec.Struct, frozen=True):
    requires: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    requires_python: str = ""
    modules: tuple[str, ...] = ()

    def requirements(self, name: str, python: str, extras: Iterable[str] = ()) -> list[str]:
        """Those that hold on this Python, without their markers. An extra may name other extras of the package."""
        wanted, found = ["", *extras], dict[str, None]()
        for extra in wanted:
            for need in applying(self.requires, python, extra):
                if need.name == name:
                    wanted += sorted(set(need.extras) - set(wanted))
                else:
                    found[without_marker(need)] = None
        return list(found)


def declarations_of(cache: Cache, wheel: Artifact) -> Declarations:
    return cache.remembered(
        ("declarations", wheel.file, wheel.sha256 or index.index_url()), Declarations, lambda: _read(cache, wheel)
    )


def applying(requirements: Iterable[str], python: str, extra: str = "") -> Iterator[Requirement]:
    machine = {
        "python_version": python,
        "python_full_version": f"{python}.99",
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "sys_platform": "linux",
        "platform_system": "Linux",
        "platform_machine": "x86_64",
        "os_name": "posix",
        "extra": extra,
    }
    for need in map(parsed, requirements):
        with suppress(UndefinedComparison, UndefinedEnvironmentName):
            if need.marker is None or need.marker.evaluate(machine):
                yield need


def without_marker(need: Requirement, specifier: object = None) -> str:
    extras = f"[{','.join(sorted(need.extras))}]" if need.extras else ""
    if need.url and specifier is None:
        return f"{need.name}{extras} @ {need.url}"
    return f"{need.name}{extras}{need.specifier if specifier is None else specifier}"


def _read(cache: Cache, wheel: Artifact) -> Declarations:
    names, metadata = _read_remotely(cache, wheel) or _read_whole(cache, wheel)
    fields = BytesHeaderParser().parsebytes(metadata)
    return Declarations(
        tuple(filter(None, (_repaired(str(line)) for line in fields.get_all("Requires-Dist", [])))),
        tuple(canonicalize_name(str(extra)) for extra in fields.get_all("Provides-Extra", [])),
        str(fields.get("Requires-Python", "")),
        tuple(unpack.packages_among(names)),
    )


def _read_remotely(cache: Cache, wheel: Artifact) -> tuple[list[str], bytes] | None:
    if archives.path_of(cache, wheel).exists() or 0 < (index.size_of(wheel) or 0) < READ_IN_PLACE:
        return None

    # Not every index answers range requests. The download tells of any real failure.
    with suppress(*remote_zip.FAILURES, StopIteration):
        url = index.url_of(wheel)
        members = remote_zip.members(url)
        return list(members), remote_zip.read(url, members[next(filter(_METADATA.fullmatch, members))])
    return None


def _read_whole(cache: Cache, wheel: Artifact) -> tuple[list[str], bytes]:
    archives.announce(cache, [wheel])
    path = archives.fetch(cache, archives.with_hash(cache, wheel))
    with unpack.readable(path), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return names, b"".join(archive.read(name) for name in [*filter(_METADATA.fullmatch, names)][:1])


def _repaired(line: str) -> str:
    """Old metadata has versions that today's rules reject, such as ">=3." and ">=1.9.*"."""
    bare = _NAME_AND_MARKER.fullmatch(line)
    trimmed = re.sub(r"([<>]=?\s*[\d.]*\d)\.\*?(?![\w.*])", r"\1", line)
    for text in (line, trimmed, "".join(bare.groups("")) if bare else ""):
        with suppress(InvalidRequirement):
            return str(Requirement(text))
    return ""
