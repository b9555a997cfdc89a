"""Observation + symptom -> verdict. Pure: no files, no processes, no clock."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from repro.api.symptoms import Dies, Hangs, Raises, Symptom, WrongValue, is_place
from repro.model.observation import Event, Frame, Observation
from repro.model.results import Verdict

DETAIL_LIMIT = 400
# TensorFlow appends the stack at which an op or variable was made. Its text must not match a symptom.
_OLDER_STACK = re.compile(r"Caused by op|Original stack trace|Originally defined at|Errors may have originated")
_NO_SPACE = re.compile(r"No space left on device|Disk quota exceeded")
_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")

Phase = Literal["before", "at", "after"]


class ScriptFails(NamedTuple):
    """The symptom of a plain script: any failure, or one whose `Type: message` matches."""

    match: str | None
    subject_is_python: bool = False


class Judgement(NamedTuple):
    verdict: Verdict
    detail: str = ""
    signature: str = ""


def judge(seen: Observation, symptom: Symptom | ScriptFails, modules: Sequence[str] = ()) -> Judgement:
    """`modules` are the top-level modules of the subject and its companions."""
    if fault := _harness_fault(seen, symptom):
        return Judgement("error", fault)
    if isinstance(symptom, ScriptFails):
        return _judge_script(seen, symptom, modules)
    phase = _phase(seen)
    if seen.exception is None and seen.ending == "exit" and seen.saw("finished"):
        if phase == "before":
            return Judgement("blocked", "the case ended without entering its trigger", "no trigger")
        return Judgement("pass")
    detail, signature = _failure(seen, modules)
    if phase == "before":
        return Judgement("blocked", detail, signature)
    if _shows(symptom, seen, phase):
        if isinstance(symptom, WrongValue) and seen.exception:
            detail = f"{symptom.description}: got {seen.exception.message}"[:DETAIL_LIMIT]
        return Judgement("bug", detail)
    return Judgement("other", detail, signature)


def judge_writer(seen: Observation, symptom: Symptom | ScriptFails, modules: Sequence[str]) -> Judgement:
    """A writer is set-up for its readers: it has no trigger, and any failure blocks them."""
    if fault := _harness_fault(seen, symptom):
        return Judgement("error", fault)
    completed = isinstance(symptom, ScriptFails) or seen.saw("finished")
    if completed and seen.exception is None and (seen.ending, seen.code) == ("exit", 0):
        return Judgement("pass")
    detail, signature = _failure(seen, modules)
    return Judgement("blocked", f"the writer failed: {detail}", f"writer {signature}")


def combine(runs: Sequence[Judgement], intermittent: bool = False) -> Judgement:
    """One verdict for the repeats of a cell."""
    counts = Counter(run.verdict for run in runs)
    if counts["error"]:
        return next(run for run in runs if run.verdict == "error")
    if len(counts) == 1:
        return runs[0]
    if intermittent and counts["bug"]:
        shown = next(run for run in runs if run.verdict == "bug")
        return shown._replace(detail=f"in {counts['bug']} of {len(runs)} runs: {shown.detail}")
    tally = ", ".join(f"{verdict} in {count} of {len(runs)}" for verdict, count in counts.most_common())
    return Judgement("flaky", f"{tally}: {next(run.detail for run in runs if run.verdict != 'pass')}")


def given_control(own: Judgement, control: Judgement) -> Judgement:
    """A verdict counts only on a stack that its control has proved sound."""
    if control.verdict == "pass" or own.verdict in ("blocked", "error", "flaky", "n/a"):
        return own
    detail = f"its control is {control.verdict}: {control.detail}"
    if control.verdict in ("error", "flaky"):
        return Judgement(control.verdict, detail)
    return Judgement("blocked", detail, f"control {control.signature or control.verdict}")


def own_message(exception: Event) -> str:
    return _OLDER_STACK.split(exception.message, maxsplit=1)[0].strip()


def _harness_fault(seen: Observation, symptom: Symptom | ScriptFails) -> str:
    exception = seen.exception
    if seen.ending == "memory" or (exception and "MemoryError" in exception.bases):
        return "The cell ran out of memory. Make it smaller; docs/limits.md gives the limit."
    if seen.disk_full or (exception and _NO_SPACE.search(exception.message)):
        return "The disk is full. Free space in the temporary folder, or set TMPDIR."
    if seen.signal in _FROM_OUTSIDE and symptom != Dies(seen.signal):
        return f"The cell was killed from outside ({seen.signal}), perhaps for memory. Run it again."
    if not seen.saw("started"):
        return f"The cell did not start: {seen.output.strip()[-DETAIL_LIMIT:]} Run `repro doctor`."
    return ""


def _phase(seen: Observation) -> Phase:
    """Where the first failure, or else the end, came."""
    phase: Phase = "before"
    for event in seen.events:
        if event.kind == "exception":
            return "at" if event.from_trigger else phase
        if event.kind in ("entered", "left"):
            phase = "at" if event.kind == "entered" else "after"
    return phase


def _shows(symptom: Symptom, seen: Observation, phase: Phase) -> bool:
    exception = seen.exception
    if isinstance(symptom, WrongValue):
        return exception is not None and exception.type == "ReportedValue"
    if phase != "at":
        return False
    if isinstance(symptom, Raises):
        return (
            exception is not None
            and exception.type == symptom.type
            and re.search(symptom.message, own_message(exception)) is not None
            and _passes_through(exception.frames, symptom.inside)
        )
    if exception is not None:
        return False
    if isinstance(symptom, Hangs):
        return seen.ending == "hang" and _passes_through(seen.frames, symptom.inside)
    return seen.ending == "signal" and seen.signal == symptom.signal


def _passes_through(frames: Sequence[Frame], place: str) -> bool:
    return any(is_place(place, frame.module, frame.function) for frame in frames)


def _judge_script(seen: Observation, symptom: ScriptFails, modules: Sequence[str]) -> Judgement:
    exception = seen.exception
    if exception is None and (seen.ending, seen.code) == ("exit", 0):
        return Judgement("pass")
    detail, signature = _failure(seen, modules)
    if not symptom.subject_is_python and (not seen.saw("entered") or _failed_to_import(seen, modules)):
        return Judgement("blocked", detail, signature)
    text = f"{exception.type}: {own_message(exception)}" if exception else detail
    if symptom.match is None or re.search(symptom.match, text):
        return Judgement("bug", detail)
    return Judgement("other", detail, signature)


def _failed_to_import(seen: Observation, modules: Sequence[str]) -> bool:
    """Whether the script died in one of its own import statements, before it could use the subject."""
    exception = seen.exception
    frames = exception.frames if exception else seen.frames
    ours = next((frame for frame in frames if frame.module.partition(".")[0] in modules), None)
    if ours is not None:
        return ours.function == "<module>"
    if exception is None:
        return False
    # No frame of the subject ran: the module is missing or does not parse.
    in_import = all(frame.function == "<module>" or frame.module == "__main__" for frame in frames)
    unparsed = "SyntaxError" in exception.bases and any(f"/{name}" in exception.traceback for name in modules)
    return unparsed or (in_import and "ImportError" in exception.bases)


def _failure(seen: Observation, modules: Sequence[str]) -> tuple[str, str]:
    """The failure in words, and its signature: the type and place, which do not vary between runs."""
    if exception := seen.exception:
        message = " ".join(own_message(exception).split())
        detail = f"{exception.type}: {message}" if message else exception.type
        thread = f" (in thread {exception.thread})" if exception.thread else ""
        return detail[:DETAIL_LIMIT] + thread, f"{exception.type} at {_place(exception.frames, modules)}"
    if seen.timed_out:
        return f"timed out in {_place(seen.frames, modules)}", "time-out"
    if seen.ending == "signal":
        return f"killed by {seen.signal}", seen.signal
    return f"the process exited with status {seen.code}", f"exit {seen.code}"


def _place(frames: Sequence[Frame], modules: Sequence[str]) -> str:
    """The innermost frame of the subject, or else the innermost of all."""
    ours = [frame for frame in frames if frame.module.partition(".")[0] in modules] or frames
    return f"{ours[-1].module}:{ours[-1].function}" if ours else "top level"
