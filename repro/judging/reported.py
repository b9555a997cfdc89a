"""The symptom that an issue reports, and whether a run shows it. Another failure must never count."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from repro.judging import printed
from repro.judging.printed import Lines
from repro.model.observation import Event, Observation

PATTERN_LIMIT = 80
# Python and array libraries word these the same wherever they arise, so their numbers are all that tells them apart.
STOCK_WORDS = re.compile(r"values to unpack|broadcast|cannot reshape|truth value|with a sequence|empty range")
SHORTEST_TELLING = 20
FEW_LINES = 3
# A shape, a list of numbers, a number with many digits or the name of a type. Shorter ones occur in any text.
_TELLING_VALUE = re.compile(
    r"[(\[]-?\d[-\d.]*(?:, ?-?[\d.]+)+,?[)\]]|\(\d+,\)|-?\d+\.\d{3,}|\b\d{4,}\b|\b(?:u?int|float)\d+\b"
)
_WARNING = re.compile(r"\b[A-Z]\w{0,80}Warning: (.*[^.\s])")
ASSERTION = re.compile(r"(\w+\.)*assert")
_TYPE_IN_WORDS = re.compile(r"(?i)\ban? (assertion|attribute|index|key|type|value) error\b")
_ABOUT_A_CALL = re.compile(r"^(?:\w+\.)*(\w+\(\) (?:got|takes|missing))")
_FAILED_COMMAND = re.compile(r"(?i)^CalledProcessError|non-zero exit|(executing|running) command|\bcommand .*failed")
_SUGGESTION = re.compile(r"\.? Did you (mean|forget).*")
_SET = re.compile(r"\{([^{}:]{1,400})\}")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
_INCIDENTAL = r"(?P<address>0x[0-9a-fA-F]+)|(?P<path>(?<![\w/)\]])(?:[A-Z]:\\|~?/)[\w.-]+[/\\][^\s'\"`,)]*)"
_NUMBER = r"-?\d+(?:\.\d*(?=[\s\],)`])|\.\d+)?(?:e[-+]?\d+)?"
_NUMBERS = rf"(?P<array>(?<=\[) *{_NUMBER}(?:[ ,]+{_NUMBER})* *)|(?P<number>(?<![\w.-]){_NUMBER}(?!\w))"
_OPEN = {"address": "0x[0-9a-fA-F]+", "path": r"\S+", "array": r"[-+\d.e, ]+", "number": r"[-+\d.e]+"}


def message_pattern(message: str) -> str:
    """The start of the message as a regular expression. What may be the reporter's own values is left open."""
    start = _SUGGESTION.sub("", "".join(takewhile(str.isprintable, message.strip())))
    if len(start) > PATTERN_LIMIT:
        start = start[:PATTERN_LIMIT].rpartition(" ")[0] or start[:PATTERN_LIMIT]
    # From 3.10 on, Python names a method with its class.
    start, is_about_a_call = _ABOUT_A_CALL.subn(r"\1", start.strip())
    is_telling = len(re.findall("[A-Za-z]", start)) >= SHORTEST_TELLING
    is_open = is_telling and not (is_about_a_call or STOCK_WORDS.search(start))
    pattern, end = r"[\w.<>]*" if is_about_a_call else "", 0
    for found in re.finditer(f"{_INCIDENTAL}|{_NUMBERS}" if is_open else _INCIDENTAL, start):
        pattern += _escaped(start[end : found.start()]) + _OPEN[str(found.lastgroup)]
        end = found.end()
    # "KeyError: 1" is not "KeyError: 12".
    return pattern + _escaped(start[end:]) + (r"\b" if start[end:][-1:].isalnum() and not is_telling else "")


def _mentions(text: str, value: str) -> bool:
    return re.search(rf"(?<![\d.]){re.escape(value.replace(' ', ''))}(?!\.?\d)", text.replace(", ", ",")) is not None


def _as_anyone_gets_it(message: str) -> str:
    """With one kind of quote, and each set in order."""
    message = message.replace("`", "").replace('"', "'")
    return _SET.sub(lambda found: "{" + ", ".join(sorted(found[1].split(", "))) + "}", message)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


class Circumstances(NamedTuple):
    """Of an exception in a run."""

    own_line: str | None
    """The script's line, if it was raised there."""
    passes_subject: bool
    is_a_lack: bool
    statement: str = ""
    """The script's last line that it passed through."""


@dataclass(frozen=True)
class ReportedError:
    type: str
    message: str = ""
    file: str = ""
    """Of the innermost frame that was pasted: the last two parts of its path."""
    function: str = ""
    own_line: str | None = None
    """Set if that frame may be the reporter's own code. Empty if the script does not have its line."""
    line: int = 0
    """Of that frame."""
    modules: frozenset[str] = frozenset()
    """The installed top-level ones that the traceback passes through."""
    is_through_subject: bool = False
    is_cut: bool = False
    """The text breaks off in the message, perhaps within a word."""
    may_be_a_cause: bool = False
    """The text breaks off before the end of its chain."""
    outer_type: str = ""
    """If it is set, the only exception that may be raised from this one."""
    statement: str = ""
    """Set if a session shows nothing but the type: the line that was typed."""

    @cached_property
    def pattern(self) -> str:
        pattern = message_pattern(_as_anyone_gets_it(self.message))
        return pattern.removesuffix(r"\b") if self.is_cut else pattern

    def is_shown_by(self, event: Event, where: Circumstances) -> bool:
        if self.is_through_subject and not where.passes_subject:
            return False
        if self.statement:
            return (self.type, self.statement) == (event.type, where.statement) and where.passes_subject
        if LastFrame(self.file, self.function, self.line, self.type).raised(event) and self._has_shape(event.message):
            return True
        # The message of an assertion often holds values that are the reporter's alone.
        if self.type == event.type == "AssertionError" and self.own_line and self.own_line == where.own_line:
            return True
        # A message that is quoted without its traceback may be any of a chain.
        causes = event.causes if self.outer_type in ("", event.type) else []
        chain = [event, *([] if self.file else causes)]
        has_words = any(one.type == self.type and self._has_words(one.message.strip()) for one in chain)
        if self.may_be_a_cause and where.passes_subject and not has_words:
            return any(one.type == self.type and self._has_words(one.message.strip()) for one in causes)
        return has_words and self._has_place(event, where)

    def _has_words(self, message: str) -> bool:
        if not self.message:
            return bool(self.file) and (not message or self.type == "AssertionError")
        # Markdown eats backticks, people retype quotes, and terminals wrap lines.
        readings = map(_as_anyone_gets_it, (message, " ".join(message.split())))
        if any(re.match(self.pattern, reading) for reading in readings):
            return True
        # In a sentence, or at the end of a log, more words may follow the message.
        return len(message) >= SHORTEST_TELLING // 2 and re.match(rf"{re.escape(message)}\W", self.message) is not None

    def _has_shape(self, message: str) -> bool:
        """On the very line of the report, even stock wording may have other numbers."""
        return re.sub(r"\d+", "0", message.strip()) == re.sub(r"\d+", "0", self.message)

    def _has_place(self, event: Event, where: Circumstances) -> bool:
        if not self.file:
            return True
        if where.own_line is not None and self.own_line is not None:
            return self.own_line in ("", where.own_line)
        frames = [frame for frame in event.frames if frame.module != "__main__"]
        return any(
            frame.file.endswith(f"/{self.file}") or frame.function == self.function != "<module>" for frame in frames
        )


class LastFrame(NamedTuple):
    """Where a traceback was pasted up to, without the exception."""

    file: str
    function: str
    line: int
    type: str = ""
    """IPython names it first."""

    def raised(self, event: Event) -> bool:
        """No Python code lies deeper, so the reporter's traceback cannot have led elsewhere."""
        last = next((frame for frame in reversed(event.frames) if frame.file.endswith(".py")), None)
        is_there = last and last.file.endswith(f"/{self.file}") and (last.function, last.line) == self[1:3]
        return bool(is_there) and self.type in ("", event.type)


@dataclass(frozen=True)
class ReportedOutput:
    wrong: Lines
    right: Lines = ()
    is_scattered: bool = False
    """Other lines may come between these."""

    @property
    def in_words(self) -> str:
        return f"it prints {' / '.join(self.wrong)}"

    def is_in(self, lines: Lines) -> bool:
        if self.is_scattered:
            return printed.has_in_order(lines, self.wrong)
        return printed.place_in(lines, self.wrong) is not None


class Origin(NamedTuple):
    """Of the exception that reproduced the report."""

    statement: frozenset[str]
    """The lines of the script's, since Pythons differ in which of them they name."""
    function: str

    def is_that_of(self, event: Event, where: Circumstances) -> bool:
        return where.statement in self.statement or [frame.function for frame in event.frames[-1:]] == [self.function]


@dataclass(frozen=True)
class Reported:
    errors: tuple[ReportedError, ...] = ()
    outputs: tuple[ReportedOutput, ...] = ()
    hinted: tuple[ReportedOutput, ...] = ()
    """Outputs that count only on the reporter's own release."""
    failing_lines: frozenset[str] = frozenset()
    """The script's lines that the reporter says fail."""
    warnings: tuple[str, ...] = ()
    """Patterns."""
    prose: str = ""
    """If it pasted no exception: its text without the code, which may still quote a message."""
    title: str = ""
    """Unless it is a wish. It may be the message of a warning."""
    is_a_crash: bool = False
    last_frames: tuple[LastFrame, ...] = ()
    facts: str = ""
    """Of the prose, the sentences that tell what happens, and not what should."""
    takes_hints: bool = False
    """On the reporter's own release, their own `assert` counts too, and an exception that they name or place."""
    origin: Origin | None = None
    """The same words from another function and another statement are another failure."""

    @property
    def is_definite(self) -> bool:
        fails_an_assertion = any(map(ASSERTION.match, self.failing_lines))
        return bool(
            self.errors or self.outputs or self.warnings or self.is_a_crash or self.last_frames or fails_an_assertion
        )

    def without_sets(self) -> Reported:
        """Their order is set aside, so a report about just that would seem to hold for ever."""

        def kept(outputs: tuple[ReportedOutput, ...]) -> tuple[ReportedOutput, ...]:
            return tuple(one for one in outputs if not _SET.search(" ".join(one.wrong)))

        errors = tuple(one for one in self.errors if not _SET.search(one.message))
        return replace(self, errors=errors, outputs=kept(self.outputs), hinted=kept(self.hinted))

    def misses(self, module: str) -> bool:
        return any(re.match(rf"No module named \W?{re.escape(module)}\b", error.message) for error in self.errors)

    def names(self, event: Event, where: Circumstances) -> bool:
        # Any release would fail like that here.
        if where.is_a_lack and not where.passes_subject:
            return False
        # Another program fails in the same words if it lacks a compiler or a package, as it well may here.
        if any(_FAILED_COMMAND.search(f"{one.type}: {one.message[:PATTERN_LIMIT]}") for one in (event, *event.causes)):
            return False
        if self.origin and not self.origin.is_that_of(event, where):
            return False
        if self.errors:
            # Another release may raise a bare type for a reason of its own.
            return any(one.is_shown_by(event, where) for one in self.errors if self.takes_hints or not one.statement)
        first_line = " ".join(event.message.partition("\n")[0].replace("`", "").split())
        quoted = first_line.partition(". ")[0] if where.passes_subject and not where.is_a_lack else first_line
        if any(len(one) >= SHORTEST_TELLING and one[:PATTERN_LIMIT] in self.prose for one in (first_line, quoted)):
            return True
        if not where.is_a_lack and any(frame.raised(event) for frame in self.last_frames):
            return True
        is_own_assertion = event.type == "AssertionError" and ASSERTION.match(where.statement) is not None
        # The expression of an assertion may call the library, which has assertions of its own.
        is_own_assertion = is_own_assertion and (where.own_line is not None or not where.passes_subject)
        is_marked = where.statement in self.failing_lines
        if is_own_assertion and is_marked:
            return True
        if not self.takes_hints or where.is_a_lack:
            return False
        named = {*re.findall(r"\b[A-Z]\w+Error\b", self.prose)}
        named |= {f"{word.capitalize()}Error" for word in _TYPE_IN_WORDS.findall(self.prose)}
        is_placed = is_marked and not named and where.own_line is None
        return is_placed or (not self.outputs and (is_own_assertion or (where.passes_subject and event.type in named)))

    def shown_in_output(self, seen: Observation) -> str:
        """In words; empty if it is not."""
        lines = printed.lines_in(seen.printed)
        if output := self.output_in(lines):
            return output.in_words
        found = (re.search(pattern, seen.output) for pattern in self.warnings)
        quoted = (
            one for one in _WARNING.finditer(seen.output) if len(one[1]) >= SHORTEST_TELLING and one[1] in self.title
        )
        return next((f"it warns: {warning[0]}" for warning in (*found, *quoted) if warning), "")

    def output_in(self, lines: Lines) -> ReportedOutput | None:
        """With no output given, one whose every value the reporter mentions, and one of them as what happens."""
        if self.outputs or not self.takes_hints:
            return next((output for output in self.outputs if output.is_in(lines)), None)
        values = [_TELLING_VALUE.findall(line) for line in lines]
        if not 0 < len(lines) <= FEW_LINES or not all(values):
            return None
        said = [value for some in values for value in some]
        is_told = all(_mentions(self.prose, one) for one in said) and any(_mentions(self.facts, one) for one in said)
        return ReportedOutput(lines) if is_told else None

    def lacks_right_output(self, seen: Observation) -> bool:
        rights = [output.right for output in self.outputs if output.right]
        return bool(rights) and all(printed.place_in(printed.lines_in(seen.printed), one) is None for one in rights)
