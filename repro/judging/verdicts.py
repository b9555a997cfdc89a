"""Observation + symptom -> the verdict of a case; and one verdict for a cell with repeats or a control."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from repro.api.symptoms import Dies, Hangs, Raises, Symptom, WrongValue, is_place
from repro.judging.failures import DETAIL_LIMIT, described, harness_fault
from repro.model.judgement import Judgement
from repro.model.observation import Event, Frame, Observation

Phase = Literal["before", "at", "after"]


def judge(seen: Observation, symptom: Symptom, modules: Sequence[str] = ()) -> Judgement:
    """`modules` are those of the subject and its companions."""
    if fault := harness_fault(seen, symptom.signal if isinstance(symptom, Dies) else ""):
        return Judgement("error", fault)
    # When finalizers run is up to the garbage collector, so for a case only the reported one counts.
    ignored = next((event for event in seen.events if event.kind == "ignored" and _is_reported(symptom, event)), None)
    if ignored and ignored.from_trigger and seen.exception is None:
        return Judgement("bug", described(seen, ignored, modules)[0])
    phase = _phase(seen)
    if seen.exception is None and seen.ending == "exit" and seen.saw("finished"):
        if phase == "before":
            return Judgement("blocked", "the case ended without entering its trigger", "no trigger")
        return Judgement("pass")
    detail, signature = described(seen, seen.exception, modules)
    if phase == "before":
        return Judgement("blocked", detail, signature)
    if _shows(symptom, seen, phase):
        if isinstance(symptom, WrongValue) and seen.exception:
            detail = f"{symptom.description}: got {seen.exception.message}"[:DETAIL_LIMIT]
        return Judgement("bug", detail)
    return Judgement("other", detail, signature)


def judge_writer(seen: Observation, modules: Sequence[str]) -> Judgement:
    """A writer has no trigger."""
    if fault := harness_fault(seen):
        return Judgement("error", fault)
    if seen.saw("finished") and seen.exception is None and (seen.ending, seen.code) == ("exit", 0):
        return Judgement("pass")
    return Judgement("other", *described(seen, seen.exception, modules))


def given_writer(writer: Judgement) -> Judgement:
    """A writer is set-up for its readers, so its failure blocks them."""
    if writer.verdict in ("error", "n/a"):
        return writer
    signature = f"writer {writer.signature or writer.verdict}"
    return writer._replace(verdict="blocked", detail=f"the writer failed: {writer.detail}", signature=signature)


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
        return exception is not None and _is_reported(symptom, exception)
    if exception is not None:
        return False
    if isinstance(symptom, Hangs):
        return seen.ending == "hang" and _passes_through(seen.frames, symptom.inside)
    return seen.ending == "signal" and seen.signal == symptom.signal


def _is_reported(symptom: Symptom, exception: Event) -> bool:
    return (
        isinstance(symptom, Raises)
        and exception.type == symptom.type
        and re.search(symptom.message, exception.message) is not None
        and _passes_through(exception.frames, symptom.inside)
    )


def _passes_through(frames: Sequence[Frame], place: str) -> bool:
    return any(is_place(place, frame.module, frame.function) for frame in frames)
