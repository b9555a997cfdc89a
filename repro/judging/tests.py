"""Observation of a pytest run -> the verdict of each test."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import msgspec

from repro.judging.failures import DETAIL_LIMIT, described, harness_fault, is_within
from repro.judging.missing import NETWORK, UNDECLARED, lack_in, lack_in_crash
from repro.model.judgement import Judgement
from repro.model.observation import Event, Frame, Observation

_SKIPPED_FOR = re.compile(r"could not import '([\w.]+)'|No module named '([\w.]+)'")
_WRONG_CALL = re.compile(
    r"unexpected keyword argument|positional arguments? but|required (positional|keyword)|takes no"
)
_CRASHES = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE")


@dataclass(frozen=True)
class AddedNames:
    """What a change defines that its base did not."""

    to_a_file: Collection[str] = frozenset()
    to_the_library: Collection[str] = frozenset()


def by_test(seen: Observation, file: str) -> dict[str, Observation]:
    """What was seen of each test that started. A failure before any test is told under the file's name."""
    ended = {event.test: event for event in seen.events if event.kind == "tested"}
    shared = [event for event in seen.events if event.kind in ("started", "imports")]
    offline = {event.test: [event] for event in seen.events if event.kind == "offline"}
    found = {
        test: msgspec.structs.replace(
            seen,
            events=[*shared, *offline.get(test, ()), event],
            ending="exit",
            code=0,
            signal="",
            output="",
            printed="",
            stacks="",
            seconds=event.seconds,
        )
        for test, event in ended.items()
    }
    running = [event.test for event in seen.events if event.kind == "testing" and event.test not in ended]
    if not found and not running and not seen.saw("collected"):
        running = [file]
    stopped = [event for event in seen.events if event.kind == "exception" and not event.thread and not event.where]
    return found | {
        test: msgspec.structs.replace(seen, events=[*shared, *offline.get(test, ()), *stopped]) for test in running
    }


def judge_test(
    seen: Observation,
    subject: Sequence[str],
    match: str | None,
    added: AddedNames,
    source: Callable[[Frame], tuple[str, str]],
) -> Judgement:
    """`source` gives the line of a frame in a test, and the whole of its file."""
    if fault := harness_fault(seen):
        return Judgement("error", fault)
    end = next((event for event in seen.events if event.kind in ("tested", "exception")), None)
    if end and end.outcome == "passed":
        return Judgement("pass")
    if end and end.outcome == "skipped":
        module = _SKIPPED_FOR.search(end.message)
        return Judgement(
            "n/a", f"skipped: {end.message[:200]}", missing_module=(module[1] or module[2]) if module else ""
        )
    detail, signature = described(seen, end and msgspec.structs.replace(end, where=""), subject)
    if match is not None and re.search(match, detail):
        return Judgement("bug", detail)
    if seen.saw("offline"):
        return Judgement("blocked", f"it needs the network: {detail}", "no network", NETWORK.advice)
    if end is None:
        if lack := lack_in_crash(seen):
            return Judgement("blocked", detail, signature, lack.advice)
        if seen.ending == "exit" and (refusals := re.findall(r"(?m)^(?:ERROR:|INTERNALERROR>) (.+)", seen.output)):
            return Judgement("blocked", f"pytest stopped: {refusals[-1][:DETAIL_LIMIT]}", "pytest stopped")
        is_crash = match is None and seen.signal in _CRASHES
        return Judgement("bug", detail) if is_crash else Judgement("other", detail, signature)
    own, lack = [frame for frame in end.frames if frame.file.startswith(f"{seen.work}/")], lack_in(end)
    is_about_the_subject = not lack or is_within(lack.module, subject)
    if own and is_about_the_subject and (name := _added_name(end, *source(own[-1]), added)):
        return Judgement("other", f"it uses {name}, which the change adds: {detail}", signature)
    # A test that lies inside the package has a module name of the subject's.
    called = [frame for frame in end.frames if frame not in own and frame.function != "__getattr__"]
    passes_subject = any(is_within(frame.module, subject) for frame in called)
    if lack:
        is_the_tests = lack.module and not (is_about_the_subject or passes_subject)
        return Judgement("blocked", detail, signature, (UNDECLARED if is_the_tests else lack).advice, lack.module)
    if fixture := re.fullmatch(r"fixture '(\w+)' not found", end.message):
        # Plugins tend to name their fixture after their module.
        return Judgement("blocked", detail, signature, missing_module=fixture[1])
    if end.kind == "exception" or end.where == "collect" or (end.where == "setup" and not passes_subject):
        return Judgement("blocked", detail, signature)
    if match is not None or (not passes_subject and _asks_for_what_is_not_there(end)):
        return Judgement("other", detail, signature)
    return Judgement("bug", detail)


def _added_name(failure: Event, line: str, file: str, added: AddedNames) -> str:
    """One that the error quotes and the test's file spells, or that is wholly new and on the line that failed."""
    quoted = [] if "AssertionError" in failure.bases else re.findall(r"""['"`]([\w./-]+)['"`]""", failure.message)
    words = {word for text in quoted for word in re.findall(r"\w+", text)} & set(re.findall(r"\w+", file))
    names = [word for word in words if word in added.to_a_file] + [
        word for word in re.findall(r"\w+", line) if word in added.to_the_library
    ]
    return min(names, default="")


def _asks_for_what_is_not_there(failure: Event) -> bool:
    """As a test of another release's interface does."""
    is_absent_name = "AttributeError" in failure.bases and re.match(r"(module|type object|<module) ", failure.message)
    is_wrong_call = "TypeError" in failure.bases and _WRONG_CALL.search(failure.message)
    return bool(is_absent_name or is_wrong_call or {"ImportError", "NameError"} & set(failure.bases))
