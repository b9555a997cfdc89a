"""A parallel map that Ctrl-C can end at once: `concurrent.futures` would first finish every download."""

import threading
from collections import deque
from collections.abc import Callable, Iterable


def in_parallel[T, R](work: Callable[[T], R], items: Iterable[T], width: int = 8) -> list[R]:
    """The results in order. After the first failure, nothing more is started."""
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}
    failures: list[BaseException] = []

    def drain() -> None:
        while not failures:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[place] = work(item)
            except BaseException as error:
                failures.append(error)

    threads = [threading.Thread(target=drain, daemon=True) for _ in range(min(width, len(waiting)))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return [results[place] for place in range(len(results))]
