"""A failure in words, and the failures that are the harness's own."""

import re
from collections.abc import Sequence

from repro.model.observation import Event, Frame, Observation

DETAIL_LIMIT = 400
OUT_OF_MEMORY = "The cell ran out of memory. Make it smaller; docs/limits.md gives the limit."
_NO_SPACE = re.compile(r"No space left on device|Disk quota exceeded")
_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")


def harness_fault(seen: Observation, reported_signal: str = "") -> str:
    exception = seen.exception
    if seen.ending == "memory" or (exception and "MemoryError" in exception.bases):
        return OUT_OF_MEMORY
    if seen.disk_full or (exception and _NO_SPACE.search(exception.message)):
        return "The disk is full. Free space in the temporary folder, or set TMPDIR."
    if seen.signal in _FROM_OUTSIDE and seen.signal != reported_signal:
        return f"The cell was killed from outside ({seen.signal}), perhaps for memory. Run it again."
    if not seen.saw("started"):
        return f"The cell did not start: {seen.output.strip()[-DETAIL_LIMIT:]} Run `repro doctor`."
    return ""


def described(seen: Observation, event: Event | None, modules: Sequence[str]) -> tuple[str, str]:
    """The event, or else the ending, in words; and its signature: type and place, which do not vary between runs."""
    if event is not None:
        where = f"thread {event.thread}" if event.thread else event.where
        note = " (ignored by Python)" if event.kind == "ignored" else f" (in {where})" if where else ""
        return headline(event)[:DETAIL_LIMIT] + note, f"{event.type} at {_place(event.frames, modules)}"
    if seen.timed_out:
        return f"timed out in {_place(seen.frames, modules)}", "time-out"
    if seen.ending == "signal":
        return f"killed by {seen.signal}", seen.signal
    return f"the process exited with status {seen.code}", f"exit {seen.code}"


def headline(event: Event) -> str:
    message = " ".join(event.message.split())
    return f"{event.type}: {message}" if message else event.type


def own_message(message: str, appendix: str) -> str:
    """Some libraries append an older stack to a message, and its text must not match a symptom."""
    return (re.split(appendix, message, maxsplit=1)[0] if appendix else message).strip()


def is_within(module: str, packages: Sequence[str]) -> bool:
    return any(module == package or module.startswith(f"{package}.") for package in packages)


def _place(frames: Sequence[Frame], modules: Sequence[str]) -> str:
    """The innermost frame of the subject, or else the innermost of all."""
    ours = [frame for frame in frames if is_within(frame.module, modules)] or frames
    return f"{ours[-1].module}:{ours[-1].function}" if ours else "top level"
