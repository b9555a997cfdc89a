"""Which known cases a report repeats. Naming the wrong case is worse than naming none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from repro.api.symptoms import is_place
from repro.catalogue.case import Case
from repro.issues.places import Packages
from repro.issues.tracebacks import Failure, PastedFrame
from repro.judging.reported import SHORTEST_TELLING, STOCK_WORDS
from repro.model.artifacts import module_name
from repro.model.results import KnownError

FAILURE_LIMIT = 200

Evidence = Literal["traceback", "message", "another place", "another message", "common message", "interrupted"]
"""The first two make a match. The others make a case worth a look."""
_STRENGTH: list[Evidence] = ["traceback", "message", "another message", "interrupted", "another place"]

# Python and array libraries word these the same wherever they arise, so the words alone point to no bug.
STOCK_TYPE = re.compile(
    r"(Attribute|BrokenPipe|EOF|FileNotFound|Import|Index|IsADirectory|Key|ModuleNotFound|Name|Overflow|Recursion"
    r"|Syntax|Type|UnboundLocal|ZeroDivision)Error"
)
TELLING_ALONE = 60


class Likeness(NamedTuple):
    forms: list[Case]
    evidence: Evidence

    @property
    def is_match(self) -> bool:
        return self.evidence in ("traceback", "message")


def compare(cases: Iterable[Case], failures: Sequence[Failure], text: str, packages: Packages) -> list[Likeness]:
    """Each case that the report repeats or resembles, the closest first."""
    by_name = defaultdict(list)
    for case in cases:
        by_name[case.name].append(case)
    by_type = defaultdict(list)
    # Those with a traceback first: in a long log they must outlast the limit.
    for failure in sorted(failures, key=lambda failure: not failure.frames)[:FAILURE_LIMIT]:
        by_type[failure.type].append(failure)
    found = []
    for forms in by_name.values():
        if evidence := {kind for case in forms for kind in _evidence(case, forms, by_type, text, packages)}:
            found.append(Likeness(forms, min(evidence, key=_rank)))
    if sum(likeness.evidence == "message" for likeness in found) > 1:
        found = [one._replace(evidence="common message") if one.evidence == "message" else one for one in found]
    return sorted(found, key=lambda likeness: _rank(likeness.evidence))


def _rank(evidence: Evidence) -> int:
    return [*_STRENGTH, evidence].index(evidence)


def _evidence(
    case: Case, forms: Sequence[Case], failures: dict[str, list[Failure]], text: str, packages: Packages
) -> Iterator[Evidence]:
    symptom = case.info.raises
    if case.info.hangs_in:
        for failure in failures.get("KeyboardInterrupt", []):
            if any(_is_at(case.info.hangs_in, frame, packages) for frame in failure.frames):
                yield "interrupted"
    if symptom is None:
        return
    alike = failures.get(symptom.type, [])
    for failure in alike:
        words = _matching_words(symptom, failure)
        if not failure.frames:
            # Reporters quote the message above its traceback. The traceback then decides.
            if words is not None and not any(other.frames for other in alike):
                yield "message" if _is_telling(case, symptom, words, text) else "common message"
        elif words is not None:
            is_there = any(_is_at(symptom.inside, frame, packages) for frame in failure.frames)
            # A real form knows the library's own place, so the distilled one need not stand in for it.
            stands_in = len(forms) == 1 and symptom.stands_for and _has_role(case, symptom, failure, packages)
            yield "traceback" if is_there or stands_in else "another place"
        elif _is_at(symptom.inside, _innermost(case.library, failure.frames, packages), packages):
            yield "another message"


def _matching_words(symptom: KnownError, failure: Failure) -> str | None:
    """Where a pasted message ends is not known, and it may have been wrapped."""
    message = failure.message
    readings = [message.partition("\n")[0], message, " ".join(message.split())]
    if failure.frames and failure.type in ("SyntaxError", "IndentationError", "TabError"):
        # A symptom sees their place in the message. Python prints it as a last frame instead.
        last = failure.frames[-1]
        readings.append(f"{readings[0]} ({PureWindowsPath(last.path).name}, line {last.line})")
    return next((found[0] for reading in readings if (found := re.search(symptom.message, reading))), None)


def _is_telling(case: Case, symptom: KnownError, words: str, text: str) -> bool:
    """Whether a message with no traceback points to this bug and no other."""
    if symptom.stands_for == "thread" and not re.search(r"(?i)\bthread", text):
        return False
    library = (case.library, module_name(case.library))
    if STOCK_TYPE.fullmatch(symptom.type) or STOCK_WORDS.search(words):
        return _names(words, *library)
    in_context = _names(text, *library, symptom.inside.partition(":")[2])
    return len(words) >= (SHORTEST_TELLING if in_context else TELLING_ALONE)


def _names(text: str, *names: str) -> bool:
    return any(re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?!\w)", text) for name in names if name)


def _has_role(case: Case, symptom: KnownError, failure: Failure, packages: Packages) -> bool:
    """The case's own function stands for one of the reporter's, in a module that we cannot know.

    What carries over is the library that it calls, and its role: the body of a thread, the whole script if it is
    the case's test function, or else its name."""
    if not any(packages.place_of(frame.path).package == case.library for frame in failure.frames):
        return False
    if symptom.stands_for == "thread":
        return failure.in_thread
    if symptom.stands_for == "script":
        return True
    return any(_is_at("*:" + symptom.inside.partition(":")[2], frame, packages) for frame in failure.frames)


def _innermost(library: str, frames: Sequence[PastedFrame], packages: Packages) -> PastedFrame:
    return next((frame for frame in reversed(frames) if packages.place_of(frame.path).package == library), frames[-1])


def _is_at(place: str, frame: PastedFrame, packages: Packages) -> bool:
    # Markdown turns `__init__` into `init`, or into `**init**` when it is copied back.
    functions = (frame.function or "<module>", f"__{frame.function.strip('*')}__")
    modules = packages.place_of(frame.path).modules
    return any(is_place(place, module, function) for module in modules for function in functions)
