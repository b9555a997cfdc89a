"""The cache: folders that are either whole or rebuilt, shared safely between runs."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock, Timeout

from repro.support import files, progress
from repro.support.errors import HarnessError, UsageError
from repro.support.single_flight import SingleFlight

# Pruning removes these and nothing else, so REPRO_CACHE may name a folder that holds other files.
KINDS = ("archives", "interpreters", "layers", "stacks", "listings", "repositories", "tools")
_MARKER = "rl-repro.lock"


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]


class Cache:
    def __init__(self, root: Path | None = None) -> None:
        chosen = root or os.environ.get("REPRO_CACHE") or platformdirs.user_cache_dir("rl-repro")
        self.root = Path(chosen).expanduser().resolve()
        if os.pathsep in str(self.root):
            raise UsageError(f"The cache {self.root} has {os.pathsep!r} in its path. Set REPRO_CACHE to another.")
        self._folders: SingleFlight[tuple[str, str], Path] = SingleFlight()

    def folder(self, kind: str, key: str, build: Callable[[Path], None]) -> Path:
        """The folder, built first if it is missing or damaged. It is built in place: interpreters cannot move."""
        return self._folders.get((kind, key), lambda: self._ensure(self.root / kind / key, build))

    def has(self, kind: str, key: str) -> bool:
        return _manifest_of(self.root / kind / key).exists()

    def _ensure(self, folder: Path, build: Callable[[Path], None]) -> Path:
        with self.writing(), self.locked(f"{folder.parent.name}-{folder.name}"):
            if not _is_whole(folder):
                _manifest_of(folder).unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    folder.mkdir(parents=True)
                    build(folder)
                    files.write(_manifest_of(folder), msgspec.json.encode((str(folder), sizes(folder))).decode())
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
        return folder

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        lock = FileLock(self.root / "locks" / f"{name}.lock")
        try:
            lock.acquire(timeout=15)
        except Timeout:
            progress.say(f"waiting for another run to finish {name}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HarnessError(
                f"Cannot write to the cache {self.root}: {error.strerror or error}. "
                "Free space (`repro cache --prune`), or set REPRO_CACHE to a writable folder."
            ) from error

    @contextmanager
    def leased(self) -> Iterator[Path]:
        """Keep pruning away while a run lasts. Yields a scratch folder on the cache's disk."""
        with self.writing(), FileLock(self.root / _MARKER):
            self._live_runs()
            (self.root / "runs").mkdir(exist_ok=True)
            scratch = Path(tempfile.mkdtemp(prefix="run-", dir=self.root / "runs"))
            lease = FileLock(scratch / "lease", thread_local=False)
            lease.acquire()
        try:
            yield scratch
        finally:
            lease.release()
            shutil.rmtree(scratch, ignore_errors=True)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self.writing(), FileLock(self.root / _MARKER):
            if self._live_runs():
                raise HarnessError("A run is using the cache, so nothing was pruned. Try again when it has ended.")
            yield

    def _live_runs(self) -> int:
        """Count the runs that hold a lease, and clear away what killed ones left."""
        live = 0
        for scratch in self.root.glob("runs/run-*"):
            try:
                with FileLock(scratch / "lease", timeout=0):
                    pass
            except Timeout:
                live += 1
            except FileNotFoundError:
                continue
            else:
                shutil.rmtree(scratch, ignore_errors=True)
        return live


def walk(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """Every file and link below the folder."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path)
            else:
                yield entry


def sizes(folder: Path) -> dict[str, int]:
    start = len(str(folder)) + 1
    return {entry.path[start:]: entry.stat(follow_symlinks=False).st_size for entry in walk(folder)}


def disk_bytes(*folders: Path) -> int:
    """The size of the folders, with hard links counted once."""
    stats = (os.lstat(entry.path) for folder in folders if folder.is_dir() for entry in walk(folder))
    return sum({stat.st_ino: stat.st_size for stat in stats}.values())


def _manifest_of(folder: Path) -> Path:
    return folder.with_name(folder.name + ".json")


def _is_whole(folder: Path) -> bool:
    """A missing file would look like the library's ImportError, so every file is checked."""
    try:
        place, expected = msgspec.json.decode(_manifest_of(folder).read_bytes(), type=tuple[str, dict[str, int]])
        return place == str(folder) and expected.items() <= sizes(folder).items()
    except (OSError, msgspec.DecodeError):
        return False
