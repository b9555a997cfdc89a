"""Reads single members of a zip file on a web server, with range requests."""

import io
import struct
import zipfile
import zlib
from typing import NamedTuple

lazy from repro.packages import remote

TAIL = 2**16
WHOLE_FILE_LIMIT = 16 * 2**20
FAILURES = (OSError, ValueError, NotImplementedError, struct.error, zipfile.BadZipFile, zlib.error)
_LOCAL_HEADER = struct.Struct("<26xHH")


class Member(NamedTuple):
    checksum: int
    size: int
    start: int = 0
    end: int = 0
    """`start` to `end` holds the member's header and data."""
    is_deflated: bool = False


def members(url: str) -> dict[str, Member]:
    with zipfile.ZipFile(_RemoteFile(url)) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.header_offset)
        ends = [*(entry.header_offset for entry in entries[1:]), archive.start_dir]
    return {
        entry.filename: Member(entry.CRC, entry.file_size, entry.header_offset, end, bool(entry.compress_type))
        for entry, end in zip(entries, ends, strict=False)
    }


def read(url: str, member: Member) -> bytes:
    """One request. `zipfile` would first fetch the directory again, which is far larger than the member."""
    stored, _ = _range(url, member.start, member.end)
    data = stored[_LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(stored)) :]
    content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, member.size + 1) if member.is_deflated else data
    if zlib.crc32(content[: member.size]) != member.checksum:
        raise zipfile.BadZipFile("a member does not have its checksum")
    return content[: member.size]


class _RemoteFile(io.RawIOBase):
    def __init__(self, url: str) -> None:
        self._url, self._position = url, 0
        # Not "bytes=-N", which some content networks refuse.
        _, self._size = _range(url, 0, 1)
        self._tail_start = max(self._size - TAIL, 0)
        self._tail, _ = _range(url, self._tail_start, self._size)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def read(self, size: int = -1) -> bytes:
        start, tail = self._position, self._tail_start
        self._position = end = self._size if size < 0 else min(start + size, self._size)
        before_tail = _range(self._url, start, min(end, tail))[0] if start < tail else b""
        return before_tail + self._tail[max(start - tail, 0) : max(end - tail, 0)]


def _range(url: str, start: int, end: int) -> tuple[bytes, int]:
    """The bytes, and the size of the whole file."""
    headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}

    with remote.session().get(url, headers=headers, stream=True, timeout=remote.TIMEOUT) as response:
        response.raise_for_status()
        if response.status_code == 206:
            return response.content, int(response.headers.get("content-range", "").rpartition("/")[2])
        if int(response.headers.get("content-length", WHOLE_FILE_LIMIT)) >= WHOLE_FILE_LIMIT:
            raise OSError("the index ignores range requests, and the wheel is too large to read whole")
        return response.content[start:end], len(response.content)
