"""The Python files of every release of a package: fetched one by one, and kept."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from repro.model.artifacts import Artifact, Release
from repro.packages import archives, index, remote_zip
from repro.packages.cache import Cache, digest
from repro.packages.remote_zip import Member
from repro.packages.unpack import importable_files, on_import_path
from repro.support import files
from repro.support.errors import HarnessError
from repro.support.single_flight import SingleFlight
lazy from repro.packages import remote


class Sources:
    """Safe to use from many threads. A file that many releases share is fetched once."""

    def __init__(self, cache: Cache, releases: Sequence[Release], package: str) -> None:
        self._cache = cache
        self._folder = cache.root / "listings" / package
        cache.mark_used(self._folder)
        self._archives = {release.version: _archive(release) for release in releases}
        self._listings: SingleFlight[str, dict[str, Member]] = SingleFlight()
        self._lines: SingleFlight[Path, list[str]] = SingleFlight()
        self._index_page: SingleFlight[None, str] = SingleFlight()

    @property
    def versions(self) -> list[str]:
        """Oldest first."""
        return list(self._archives)

    def files(self, version: str) -> dict[str, Member]:
        return self._listings.get(version, lambda: self._listing(self._archives[version]))

    def lines(self, version: str, file: str) -> list[str]:
        member = self.files(version)[file]
        return self._lines.get(self._path(member), lambda: self._text(self._archives[version], member).split("\n"))

    def _listing(self, archive: Artifact) -> dict[str, Member]:
        path = self._folder / f"{digest([archive.file, archive.sha256 or index.index_url()])}.json"
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=dict[str, Member])
        if archive.file.endswith(".whl"):
            with _reading(archive):
                members = remote_zip.members(self._url(archive))
            listing = {on_import_path(name): member for name, member in members.items() if name.endswith(".py")}
        else:
            listing = self._keep_sdist(archive)
        files.write(path, msgspec.json.encode(listing).decode())
        self._cache.grew(path.stat().st_size)
        return listing

    def _text(self, archive: Artifact, member: Member) -> str:
        if (kept := self._kept(member)) is None:
            if archive.file.endswith(".whl"):
                with _reading(archive):
                    self._keep(member, remote_zip.read(self._url(archive), member))
            else:
                self._keep_sdist(archive)
            kept = self._kept(member)
        if kept is None:
            raise HarnessError(f"{archive.file} has changed on the index. Run `repro cache --prune`.")
        return kept

    def _keep_sdist(self, archive: Artifact) -> dict[str, Member]:
        """A tar file can only be read whole, so all its files are kept at once."""
        listing = {}
        path = archives.fetch(self._cache, archives.with_hash(self._cache, archive), self._url)
        for name, content in importable_files(path):
            if name.endswith(".py"):
                listing[name] = Member(zlib.crc32(content), len(content))
                if self._kept(listing[name]) is None:
                    self._keep(listing[name], content)
        return listing

    def _keep(self, member: Member, content: bytes) -> None:
        # Latin-1 maps bytes to text and back, so the checksum can be checked again.
        files.write(self._path(member), content.decode("latin-1"))
        self._cache.grew(len(content))

    def _kept(self, member: Member) -> str | None:
        with suppress(OSError, UnicodeError):
            content = self._path(member).read_bytes().decode().encode("latin-1")
            if zlib.crc32(content) == member.checksum:
                return content.decode(errors="replace")
        return None

    def _path(self, member: Member) -> Path:
        return self._folder / f"{member.checksum:08x}-{member.size}.txt"

    def _url(self, archive: Artifact) -> str:
        # One thread fetches the package's page for all, and an index that is down is asked only once.
        self._index_page.get(None, lambda: index.url_of(archive))
        return index.url_of(archive)


def _archive(release: Release) -> Artifact:
    """A release's wheels share their hand-written files, but one for another platform may be an empty shim."""

    def rank(file: Artifact) -> tuple[bool, bool, bool, str]:
        name = file.file
        return name.endswith(".whl"), "linux" in name and "x86_64" in name, "-cp2" not in name, name

    return max(release.files, key=rank)


@contextmanager
def _reading(archive: Artifact) -> Iterator[None]:
    try:
        yield
    except remote_zip.FAILURES as error:
        raise HarnessError(f"Cannot read {archive.file}: {remote.reason(error)}. {remote.NETWORK_ADVICE}") from error
