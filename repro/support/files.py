"""Reads and writes the files that users keep: the matrix, locks, the record and results."""

import codecs
import io
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from repro.support.errors import HarnessError, UsageError

SCHEMA = 1
SIZE_LIMIT = 512 * 2**20


def read_text(path: Path, limit: int = SIZE_LIMIT) -> str:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is larger than the limit of {limit // 2**20} MiB. Is it the right file?")
        # PowerShell's `>` writes UTF-16.
        content = path.read_bytes()
        is_wide = content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        return io.TextIOWrapper(io.BytesIO(content), "utf-16" if is_wide else "utf-8-sig").read()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


def load[T](path: Path, shape: type[T], fix: str) -> T:
    """Parse a TOML or JSON file. A mistake is told with its place, followed by `fix`."""
    text = read_text(path)
    try:
        data: Any = tomllib.loads(text) if path.suffix == ".toml" else msgspec.json.decode(text)
        schema = data.get("schema") if isinstance(data, dict) else None
        if isinstance(schema, int) and schema > SCHEMA:
            raise UsageError(f"{path} has schema {schema}; this rl-repro reads schema {SCHEMA}. Upgrade rl-repro.")
        return msgspec.convert(data, shape)
    except (tomllib.TOMLDecodeError, msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path}: {_with_line(str(error), text)}. {fix}") from error


def _with_line(message: str, text: str) -> str:
    def line(found: re.Match[str]) -> str:
        return "(line {})".format(text.encode()[: int(found[1])].count(b"\n") + 1)

    return re.sub(r"\(byte (\d+)\)", line, message)


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=1).decode() + "\n"


def write(path: Path, text: str) -> None:
    """Replace the file in one step, so that an interrupted write leaves the old one."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8", errors="replace", newline="\n")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise HarnessError(f"Cannot write {path}: {error.strerror}. Free space or choose another folder.") from error


def walk(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """Every file and link below the folder."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path)
            else:
                yield entry
