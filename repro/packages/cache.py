"""The cache: folders that are either whole or rebuilt, shared safely between runs."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock, Timeout

from repro.packages import eviction
from repro.packages.eviction import KINDS, manifest_of
from repro.support import files, progress
from repro.support.errors import HarnessError, UsageError
from repro.support.files import walk
from repro.support.single_flight import SingleFlight

# REPRO_CACHE may name a folder with the user's own files, so all of ours lie in one folder that we made and marked.
STORE = "rl-repro-store"
_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n# rl-repro made this folder, and may delete anything in it.\n"


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]


class Cache:
    def __init__(self, parent: Path | None = None) -> None:
        chosen = parent or os.environ.get("REPRO_CACHE") or platformdirs.user_cache_dir("rl-repro")
        self.root = (Path(chosen).expanduser() / STORE).resolve()
        if os.pathsep in str(self.root):
            raise UsageError(f"The cache {self.root} has {os.pathsep!r} in its path. Set REPRO_CACHE to another.")
        self.limit = eviction.limit()
        self._folders: SingleFlight[tuple[str, str], Path] = SingleFlight()
        self._is_claimed = False
        self._leases: set[Path] = set()

    def folder(self, kind: str, key: str, build: Callable[[Path], None]) -> Path:
        """The folder, built first if it is missing or damaged. It is built in place: interpreters cannot move."""
        return self._folders.get((kind, key), lambda: self._ensure(self.root / kind / key, build))

    def has(self, kind: str, key: str) -> bool:
        return manifest_of(self.root / kind / key).exists()

    def whole(self, kind: str, key: str) -> Path | None:
        """The folder, if it is there as it was built."""
        folder = self.root / kind / key
        return folder if _is_whole(folder) else None

    def remembered[T](self, key: object, shape: type[T], work: Callable[[], T]) -> T:
        """A small value that depends on the key alone. A failure is not kept."""
        if (kept := self.recall(key, shape)) is not None:
            return kept
        value = work()
        self.keep(key, value)
        return value

    def recall[T](self, key: object, shape: type[T]) -> T | None:
        path = self.root / "facts" / digest(key)
        with suppress(OSError, msgspec.DecodeError):
            value = msgspec.json.decode(path.read_bytes(), type=shape)
            self.mark_used(path)
            return value
        return None

    def keep(self, key: object, value: object) -> None:
        text = msgspec.json.encode(value).decode()
        with self.writing():
            files.write(self.root / "facts" / digest(key), text)
            self.grew(len(text))

    def mark_used(self, entry: Path) -> None:
        with suppress(OSError):
            os.utime(entry)

    def grew(self, size: int) -> None:
        eviction.note_growth(self.root, size)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        self._claim()
        lock = FileLock(self.root / "locks" / f"{name}.lock")
        try:
            lock.acquire(timeout=15)
        except Timeout:
            progress.step(f"waiting for another run to finish {name}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            self._claim()
            yield
        except OSError as error:
            raise HarnessError(
                f"Cannot write to the cache {self.root}: {error.strerror or error}. "
                "Free space (`repro cache --prune`), or set REPRO_CACHE to a writable folder."
            ) from error

    @contextmanager
    def leased(self) -> Iterator[Path]:
        """Keep what a run uses from being dropped. Yields a scratch folder on the cache's disk."""
        with self.writing(), self.locked("leases"):
            self._live_runs()
            (self.root / "runs").mkdir(exist_ok=True)
            scratch = Path(tempfile.mkdtemp(prefix="run-", dir=self.root / "runs"))
            (scratch / "started").touch()
            lease = FileLock(scratch / "lease", thread_local=False)
            lease.acquire()
        try:
            self._keep_to_limit()
            self._leases.add(scratch)
            yield scratch
        finally:
            lease.release()
            shutil.rmtree(scratch, ignore_errors=True)
            self._leases.discard(scratch)
            self._keep_to_limit()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self.writing(), self.locked("leases"):
            if self._live_runs():
                raise HarnessError("A run is using the cache, so nothing was pruned. Try again when it has ended.")
            yield

    def empty(self) -> None:
        for kind in KINDS:
            shutil.rmtree(self.root / kind, ignore_errors=True)

    def _claim(self) -> None:
        if self._is_claimed:
            return
        tag = self.root / "CACHEDIR.TAG"
        self.root.mkdir(parents=True, exist_ok=True)
        if (names := os.listdir(self.root)) and tag.name not in names:
            raise UsageError(f"{self.root} holds files that we did not make. Move it, or set REPRO_CACHE elsewhere.")
        if not names:
            tag.write_text(_TAG)
        self._is_claimed = True

    def _ensure(self, folder: Path, build: Callable[[Path], None]) -> Path:
        with self.writing(), self.locked(f"{folder.parent.name}-{folder.name}"):
            self.mark_used(folder)
            if not _is_whole(folder):
                manifest_of(folder).unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    folder.mkdir(parents=True)
                    build(folder)
                    state = _state(folder)
                    files.write(manifest_of(folder), msgspec.json.encode((str(folder), state)).decode())
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                self.grew(sum(size for size, _ in state.values()))
        return folder

    def _keep_to_limit(self) -> None:
        """Only when a command starts and ends: measuring the cache takes seconds."""
        with suppress(OSError):
            if not self._leases and eviction.estimate(self.root) > self.limit:
                with self.locked("leases"):
                    eviction.evict(self.root, self.limit, min(self._live_runs(), default=float("inf")))

    def _live_runs(self) -> list[float]:
        """When each run that holds a lease started. What killed ones left is cleared away."""
        live = []
        for scratch in self.root.glob("runs/run-*"):
            try:
                started = (scratch / "started").stat().st_mtime
                with FileLock(scratch / "lease", timeout=0):
                    pass
            except Timeout:
                live.append(started)
                continue
            except FileNotFoundError:
                pass
            shutil.rmtree(scratch, ignore_errors=True)
        return live


def _state(folder: Path) -> dict[str, tuple[int, int]]:
    start = len(str(folder)) + 1
    stats = ((entry.path[start:], entry.stat(follow_symlinks=False)) for entry in walk(folder))
    return {name: (stat.st_size, stat.st_mode) for name, stat in stats}


def _is_whole(folder: Path) -> bool:
    """A missing or extra file would look like the library's own behaviour, so every file is checked."""
    try:
        manifest = manifest_of(folder).read_bytes()
        return msgspec.json.decode(manifest, type=tuple[str, dict[str, tuple[int, int]]]) == (
            str(folder),
            _state(folder),
        )
    except OSError, msgspec.DecodeError:
        return False
