"""Does each piece of work once, however many threads ask for it."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future


class SingleFlight[K: Hashable, V]:
    """A failure is remembered too, so that a thousand cells do not each retry one broken download."""

    def __init__(self) -> None:
        self._futures: dict[K, Future[V]] = {}
        self._claimed: set[K] = set()
        self._lock = threading.Lock()

    def future(self, key: K) -> Future[V]:
        with self._lock:
            return self._futures.get(key) or self._futures.setdefault(key, Future())

    def get(self, key: K, work: Callable[[], V]) -> V:
        future = self.future(key)
        with self._lock:
            ours = key not in self._claimed
            self._claimed.add(key)
        if ours:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)
        if (failure := future.exception()) is not None:
            # Without its old traceback, which would grow with each caller.
            raise failure if ours else failure.with_traceback(None)
        return future.result()
