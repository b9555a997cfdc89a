"""The progress of all downloads together, since many run side by side."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from repro.support import progress

NAMED_BYTES = 20 * 10**6
LINE_SECONDS, STATUS_SECONDS = 5, 0.1


class Downloads:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running = self._done = self._total = 0
        self._line_at = self._status_at = 0.0

    @contextmanager
    def counting(self, name: str, size: int) -> Iterator[Callable[[int], None]]:
        """Yields what to call with the size of each piece that arrives."""
        with self._lock:
            if not self._running:
                self._done, self._total, self._line_at = 0, 0, time.monotonic()
            self._running += 1
            self._total += size
        if size >= NAMED_BYTES:
            progress.step(f"downloading {name} ({f'{size / 10**9:.1f} GB' if size > 10**9 else f'{size // 10**6} MB'})")
        try:
            yield self._count
        finally:
            with self._lock:
                self._running -= 1

    def _count(self, size: int) -> None:
        with self._lock:
            self._done += size
            now, left = time.monotonic(), max(0, self._total - self._done)
            words = f"downloading: {self._done / 10**6:.1f} MB done, {left / 10**6:.1f} MB left"
            if now - self._line_at >= LINE_SECONDS:
                self._line_at = now
                progress.step(words)
            elif now - self._status_at >= STATUS_SECONDS:
                self._status_at = now
                progress.status(words)
