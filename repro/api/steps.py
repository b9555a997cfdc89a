"""What a case's body calls to mark its steps."""

import re
import sys
import threading
from contextlib import contextmanager
from types import FrameType
from typing import Any, Callable, Dict, Iterator, Optional, Tuple, Type, Union

from repro.api.events import ESCAPED_TRIGGER, emit, module_of
from repro.api.symptoms import is_place

triggered = threading.Event()


@contextmanager
def trigger() -> Iterator[None]:
    """Mark the step at which the report's failure happens. A failure before it is `blocked`."""
    emit("entered")
    triggered.set()
    try:
        yield
    except BaseException as error:
        vars(error)[ESCAPED_TRIGGER] = True
        raise
    finally:
        triggered.clear()
        emit("left")


def compare(actual: Any, *, right: Any, wrong: Any) -> None:
    """Assert that `actual` is right. Only the report's own `wrong` value counts as the symptom.

    Each is a plain value, compared with `==`, or a function that takes `actual`."""
    if _fits(actual, right):
        return
    shown = repr(actual)[:300]
    if _fits(actual, wrong):
        raise ReportedValue(shown)
    raise AssertionError(shown + " is neither the right value nor the one that was reported")


class ReportedValue(AssertionError):
    """The value that the report describes."""


def _fits(actual: Any, expected: Any) -> bool:
    return bool(expected(actual) if callable(expected) else actual == expected)


@contextmanager
def refused(kinds: Union[Type[BaseException], Tuple[Type[BaseException], ...]], message: str) -> Iterator[None]:
    """Assert that the block is refused with a clear exception. Any other exception passes through."""
    try:
        yield
    except kinds as error:
        if not re.search(message, str(error)):
            raise
    else:
        raise AssertionError("expected a refusal that matches " + repr(message))


class _Milestone(BaseException):
    """Not an Exception, so that the library's handlers let it pass."""


@contextmanager
def stopped_at(place: str, visit: Optional[Callable[[Dict[str, Any]], None]] = None) -> Iterator[None]:
    """Stop a program that never returns when it calls `place`, and assert that it got there.

    `visit` is given that call's arguments while the program's state is still alive."""

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and is_place(place, module_of(frame), frame.f_code.co_name):
            if visit is not None:
                visit(dict(frame.f_locals))
            raise _Milestone

    # A tracer that is there already must go on seeing every call. Profiling is the slower of the two.
    install: Any = sys.setprofile if sys.gettrace() else sys.settrace
    install(watch)
    try:
        yield
    except _Milestone:
        return
    finally:
        install(None)
    raise AssertionError("the program ended before it reached " + place)
