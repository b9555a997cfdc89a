"""Observation -> the verdict of a script. It is `bug` only for the library's failure, or one that the user named."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from repro.judging.failures import DETAIL_LIMIT, described, harness_fault, headline, is_within
from repro.judging.missing import Lack, compiles_here, lack_in, lack_in_crash, needs_newer_python
from repro.judging.reported import Circumstances, Reported
from repro.model.judgement import Judgement
from repro.model.observation import Event, Frame, Observation
from repro.support.standard_library import STANDARD_MODULES

PATTERN_LIMIT = 60
_CRASHES = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
_ARGUMENTS = Lack("A script gets no arguments: write their values into it.")


@dataclass(frozen=True)
class ScriptRules:
    match: str | None = None
    subject_is_python: bool = False
    argument_lines: frozenset[int] = frozenset()
    """The script's lines that read its arguments, or that only run if those are wrong."""
    last_statement: int = 0
    """The line on which it starts."""
    reported: Reported | None = None
    lines: Sequence[str] = ()


def judge_script(seen: Observation, rules: ScriptRules, subject: Sequence[str]) -> Judgement:
    """`subject` are the modules of the package under test."""
    if fault := harness_fault(seen):
        return Judgement("error", fault)
    return _Run(seen, rules, subject).judgement()


@dataclass(frozen=True)
class _Run:
    seen: Observation
    rules: ScriptRules
    subject: Sequence[str]

    def judgement(self) -> Judgement:
        failures: list[Event | None] = [event for event in self.seen.events if self._is_failure(event)]
        if not self._ending_is_told():
            failures.append(None)
        for failure in failures:
            if self._is_named(failure):
                return Judgement("bug", described(self.seen, failure, self.subject)[0])
        reported = self.rules.reported
        if reported and self._involves_subject(None) and (shown := reported.shown_in_output(self.seen)):
            return Judgement("bug", shown[:DETAIL_LIMIT])
        if not failures and reported and reported.lacks_right_output(self.seen):
            return Judgement("other", "it prints neither what was reported nor what was expected", "other output")
        if not failures:
            return Judgement("pass")
        # A finalizer's exception is often what an earlier failure left behind, so it comes last.
        first = min(failures, key=lambda failure: failure is not None and failure.kind == "ignored")
        detail, signature = described(self.seen, first, self.subject)
        named = f"If this is the bug, pass {shlex.quote('--match=' + self._pattern(first))}."
        on_own_line = bool(first and first.frames and self._is_own(first.frames[-1]))
        lacks_a_name = bool(first and on_own_line and needs_newer_python(first))
        lacks_syntax = not self.seen.saw("entered") and compiles_here("\n".join(self.rules.lines))
        too_old = bool(first) and not self.rules.subject_is_python and (lacks_a_name or lacks_syntax)
        if lack := self._lack(first):
            advice = f"{lack.advice} {named}".strip()
            # If the report is about its absence, supplying it would look like a fix.
            module = "" if reported and reported.misses(lack.module) else lack.module
            return Judgement("blocked", detail, signature, advice, module, too_old)
        if self.rules.match is None and not reported and self._is_the_librarys(first):
            return Judgement("bug", detail)
        return Judgement("other", detail, signature, named, python_too_old=too_old)

    def _is_named(self, failure: Event | None) -> bool:
        if self.rules.match is not None:
            return re.search(self.rules.match, self._text(failure)) is not None
        if self.rules.reported is None or not self._involves_subject(failure):
            return False
        if failure is None:
            return self.rules.reported.is_a_crash and self.seen.signal in _CRASHES
        lack, own = lack_in(failure), [frame for frame in failure.frames if self._is_own(frame)]
        statement = "".join(self.rules.lines[(own[-1].line or 1) - 1 :][:1]).strip() if own else ""
        own_line = statement if own and own[-1] is failure.frames[-1] else None
        is_the_subjects = self._passes_subject(failure.frames) or bool(lack and is_within(lack.module, self.subject))
        return self.rules.reported.names(failure, Circumstances(own_line, is_the_subjects, lack is not None, statement))

    def _involves_subject(self, failure: Event | None) -> bool:
        """Code that never loads the library does the same on every release of it."""
        lack = lack_in(failure) if failure else None
        is_loaded = not self.seen.saw("imports") or any(is_within(name, self._tops) for name in self.seen.imported)
        is_in_its_import = self._passes_subject(failure.frames if failure else ())
        return (
            is_loaded
            or is_in_its_import
            or self.rules.subject_is_python
            or bool(lack and is_within(lack.module, self.subject))
        )

    @property
    def _tops(self) -> list[str]:
        return [module.partition(".")[0] for module in self.subject]

    def _is_failure(self, event: Event) -> bool:
        if event.kind == "exit":
            # A script that leaves quietly because a package is missing has shown nothing.
            return bool(event.status or lack_in(event) or not self._is_own_exit(event))
        if event.kind == "ignored" and event.at_shutdown:
            # Many packages stumble over their own remains, and that says nothing about the subject.
            return self._passes_subject(event.frames)
        if event.where:
            # Children fail when their parent is gone.
            return not any(earlier.kind == "finished" for earlier in self.seen.events[: self.seen.events.index(event)])
        return event.kind in ("exception", "ignored")

    def _ending_is_told(self) -> bool:
        """Whether the events account for how the process ended."""
        seen = self.seen
        uncaught = any(event.kind == "exception" and not (event.thread or event.where) for event in seen.events)
        return seen.ending == "exit" and (uncaught or seen.saw("exit") or (seen.saw("finished") and seen.code == 0))

    def _is_own_exit(self, event: Event) -> bool:
        """Called by the script, or by a framework such as click to which its last statement handed over."""
        frames = [frame for frame in event.frames if frame.module != "_sitebuiltins"]
        if frames and self._is_own(frames[-1]):
            return True
        outermost = next((frame for frame in frames if self._is_own(frame)), None)
        at_the_end = outermost is not None and (outermost.line or 0) >= self.rules.last_statement
        return at_the_end and not self._passes_subject(frames) and not _reads_arguments(frames)

    def _lack(self, failure: Event | None) -> Lack | None:
        frames = failure.frames if failure else self.seen.frames
        lack = lack_in(failure) if failure else lack_in_crash(self.seen)
        if self.rules.subject_is_python:
            return None if lack and lack.module.partition(".")[0] in STANDARD_MODULES else lack
        if lack:
            return lack
        if not self.seen.saw("entered"):
            return Lack("This Python cannot read the script: choose another with --python.")
        own = [frame for frame in frames if frame.module == "__main__"]
        in_arguments = bool(own and own[-1] is frames[-1] and own[-1].line in self.rules.argument_lines)
        if in_arguments or (failure and failure.kind == "exit" and _reads_arguments(frames)):
            return _ARGUMENTS
        return Lack("") if self._failed_to_import(failure, frames) else None

    def _failed_to_import(self, failure: Event | None, frames: Sequence[Frame]) -> bool:
        """Whether the script died in an import, before it could use the subject."""
        first = next((frame for frame in frames if is_within(frame.module, self.subject)), None)
        if first is not None:
            return first.function == "<module>"
        if failure and {"ImportError", "SyntaxError"} & set(failure.bases):
            return True
        return any(
            frame.function == "<module>" and not self._is_own(frame) for frame in frames if frame.file[:1] != "<"
        )

    def _is_the_librarys(self, failure: Event | None) -> bool:
        if failure is None:
            return self.seen.ending == "signal" and self.seen.signal in _CRASHES
        frames = [frame for frame in failure.frames if frame.module != "_sitebuiltins"]
        on_own_line = bool(frames and self._is_own(frames[-1]))
        if failure.kind == "exit":
            return on_own_line or (self._is_own_exit(failure) and failure.status == 1)
        if on_own_line and "NameError" in failure.bases:
            return False
        if self.rules.subject_is_python and (not on_own_line or {"ImportError", "SyntaxError"} & set(failure.bases)):
            return True
        called = [frame for frame in frames if is_within(frame.module, self.subject)]
        # A lazy module or a wrapper reports a name that the script misspelt, or that only later releases have.
        if "AttributeError" in failure.bases and all(frame.function == "__getattr__" for frame in called):
            called = []
        asserts = failure.type == "Failed" or (
            "AssertionError" in failure.bases and any("assert" in frame.function.lower() for frame in frames)
        )
        return bool(called) or (on_own_line and failure.by_statement) or asserts

    def _is_own(self, frame: Frame) -> bool:
        return frame.module == "__main__" or frame.file.startswith(f"{self.seen.work}/")

    def _passes_subject(self, frames: Sequence[Frame]) -> bool:
        return any(is_within(frame.module, self.subject) for frame in frames)

    def _text(self, failure: Event | None) -> str:
        """What `--match` is searched in."""
        if failure is None:
            return described(self.seen, None, self.subject)[0]
        told = (f"{raised.type}: {raised.message}" for raised in (failure, *failure.causes))
        return "\n".join([*told, headline(failure)]) if failure.causes else f"{failure.type}: {failure.message}"

    def _pattern(self, failure: Event | None) -> str:
        """The start of its text, up to anything that may differ in the next run."""
        start = re.split(r"\n|0x[0-9a-f]|['\"]?/", self._text(failure), maxsplit=1)[0][:PATTERN_LIMIT]
        return _SPECIAL.sub(r"\\\g<0>", start.rstrip(": "))


def _reads_arguments(frames: Sequence[Frame]) -> bool:
    return any(frame.module in ("argparse", "optparse") for frame in frames)
