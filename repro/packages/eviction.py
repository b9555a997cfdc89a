"""Keeps the cache to its size by dropping what was used longest ago."""

import os
import re
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

from repro.support import progress
from repro.support.errors import UsageError
from repro.support.files import walk

KINDS = ("archives", "builds", "facts", "interpreters", "layers", "listings", "repositories", "stacks", "tools")
DEFAULT_LIMIT = "25GB"
# Dropping a little more than needed spares the next run another walk through every file.
_SHARE_KEPT = 0.9
_LEDGER = "size"


def limit() -> int:
    text = os.environ.get("REPRO_CACHE_LIMIT") or DEFAULT_LIMIT
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])(i?)B?", text.strip(), re.IGNORECASE)
    if not found:
        raise UsageError(f"REPRO_CACHE_LIMIT is {text!r}. Write a size with its unit, such as 40GB or 500MB.")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** ("KMGT".index(found[2].upper()) + 1))


def manifest_of(folder: Path) -> Path:
    return folder.with_name(folder.name + ".json")


def note_growth(root: Path, size: int) -> None:
    with (root / _LEDGER).open("a") as ledger:
        ledger.write(f"{size}\n")


def estimate(root: Path) -> int:
    """The last measured size, and all that was added since. Hard links make it too large, never too small."""
    return sum(int(line) for line in (root / _LEDGER).read_text().split() if line.isdigit())


def disk_bytes(*folders: Path) -> int:
    """The size of the folders, with hard links counted once."""
    return sum({inode: size for folder in folders for inode, size in _sizes(folder).items()}.values())


def evict(root: Path, most: int, in_use_since: float) -> None:
    """What was used after `in_use_since` may belong to a run that is going on, and stays."""
    progress.step("keeping the cache to its limit, which can take a minute")
    entries = [entry for kind in KINDS for entry in root.glob(f"{kind}/*") if entry.suffix != ".json"]
    held = {entry: _sizes(entry) | _sizes(manifest_of(entry)) for entry in entries}
    links = Counter(inode for sizes in held.values() for inode in sizes)
    before = total = sum({inode: size for sizes in held.values() for inode, size in sizes.items()}.values())
    for entry in sorted(entries, key=_last_used) if total > most else []:
        if total <= most * _SHARE_KEPT or _last_used(entry) >= in_use_since:
            break
        manifest_of(entry).unlink(missing_ok=True)
        shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink(missing_ok=True)
        links.subtract(held[entry].keys())
        total -= sum(size for inode, size in held[entry].items() if not links[inode])
    (root / _LEDGER).write_text(f"{total}\n")
    if total < before:
        progress.say(f"dropped {(before - total) // 10**6} MB from the cache; REPRO_CACHE_LIMIT sets its size")


def _last_used(entry: Path) -> float:
    try:
        return entry.stat().st_mtime
    except FileNotFoundError:
        return float("inf")


def _sizes(entry: Path) -> dict[int, int]:
    sizes = {}
    # Another run may be building it.
    with suppress(OSError):
        for path in (found.path for found in walk(entry)) if entry.is_dir() else [str(entry)]:
            stat = os.lstat(path)
            sizes[stat.st_ino] = stat.st_size
    return sizes
