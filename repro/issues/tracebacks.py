"""Finds the tracebacks and exceptions in a report's lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from repro.issues.paste import Line
from repro.judging.failures import own_message

MESSAGE_LIMIT = 1000
_HEADER_LIMIT = 2000

_NAME = r"(?P<function>[\w.<>*]{0,200})"
_PYTHON = re.compile(r'File "(?P<path>[^"]{1,400})", line (?P<line>\d{1,7})(?:,? in(?P<rest>.*))?')
_PYTEST = re.compile(rf"(?P<path>\S{{1,400}}\.py):(?P<line>\d{{1,7}}): in {_NAME}$")
_NEW_IPYTHON = re.compile(rf"File (?P<path>.{{1,400}}?\.py):(?P<line>\d{{1,7}})(?:, in {_NAME}|$)")
_OLD_IPYTHON = re.compile(rf"(?P<path>.{{1,400}}?\.py)c? in\b ?{_NAME}(?:\(|$)")
_NOTEBOOK_CELL = re.compile(r"<ipython-input-|Cell In ?\[|Input In \[|.{1,400}\.ipynb Cell ")
_ARROW = re.compile(r"-{1,6}> ?(\d{1,7})(?: (.*))?")
_EXCEPTION = re.compile(
    r"(?:E +)?((?:\w{1,80}\.){0,12})([A-Z_]\w{0,80}|(?<=\.)error)(?: \(see above for traceback\))?(?::(.*)|$)"
)
_MENTION = re.compile(
    r"(?<![A-Z])((?:[A-Z][A-Za-z]{0,60})?(?:Error|Exception)|(?<=[a-z]\.)[A-Z][a-z]{1,30}[A-Z][A-Za-z]{1,60})"
    r"(?: \(see above for traceback\))?: "
)
_CLASS_NAME = re.compile(r"[A-Z][a-z]+[A-Z]\w*[a-z]")
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_CELL = "<cell>"


@dataclass(frozen=True)
class PastedFrame:
    path: str
    line: int
    """0 if it was not pasted."""
    function: str
    """Empty if it was not pasted, or if Markdown took `<module>` for a tag."""
    source: str = ""
    runs_on: bool = False
    """Cut from a flattened traceback: `source` may go on too far, and `function` may be its first word."""


@dataclass(frozen=True)
class Failure:
    type: str
    message: str
    frames: tuple[PastedFrame, ...]
    """Empty if the report only quotes the message."""
    in_thread: bool


@dataclass
class Report:
    failures: list[Failure] = field(default_factory=list)
    tracebacks: list[list[PastedFrame]] = field(default_factory=list)
    """Each comes from one process: it includes chained exceptions, and stacks that a message quotes."""


def parse(lines: Iterable[Line], appendix: str) -> Report:
    """`appendix` matches where a library appends an older stack to a message."""
    reader = _Reader(appendix)
    for line in lines:
        reader.read(line)
    reader.end_message()
    reader.end_stack()
    return Report(list(dict.fromkeys(reader.report.failures)), reader.report.tracebacks)


class _Reader:
    def __init__(self, appendix: str) -> None:
        self._appendix = appendix
        self.report = Report()
        self._stack: list[PastedFrame] = []
        self._awaits_source = False
        self._awaits_arrow = False
        self._is_chained = False
        self._is_quoted = False
        """The stack is part of a message: no exception passed through it."""
        self._in_thread = False
        self._failure: Failure | None = None

    def read(self, line: Line) -> None:
        text = line.text
        if line.is_a_fence and self._failure and self._failure.frames:
            self.end_message()
        elif "Traceback (most recent call last)" in text or text.startswith((*_CHAINED, "Exception in thread")):
            self._read_heading(text)
        elif not self._read_frame(line) and not self._read_arrow(line):
            self._read_other(text)
        if text and not self._stack and own_message(text, self._appendix) != text:
            self.end_message()
            self._is_quoted = True

    def end_message(self) -> None:
        if self._failure:
            message = own_message(self._failure.message, self._appendix)
            self.report.failures.append(replace(self._failure, message=message[:MESSAGE_LIMIT]))
        self._failure = None

    def end_stack(self) -> None:
        if self._stack:
            if not (self.report.tracebacks and (self._is_chained or self._is_quoted)):
                self.report.tracebacks.append([])
            self.report.tracebacks[-1] += self._stack
            self._is_chained = False
        self._stack = []
        self._awaits_source = self._awaits_arrow = self._is_quoted = False

    def _read_heading(self, text: str) -> None:
        self.end_message()
        self.end_stack()
        if text.startswith(_CHAINED):
            self._is_chained = True
        elif text.startswith("Exception in thread"):
            self._in_thread = True

    def _read_frame(self, line: Line) -> bool:
        text = line.text[:_HEADER_LIMIT]
        if found := _PYTHON.search(text):
            frame = _python_frame(found, line.runs_on)
            self._awaits_source, self._awaits_arrow = not frame.source, False
        elif found := _PYTEST.match(text):
            frame = PastedFrame(found["path"], int(found["line"]), found["function"])
            self._awaits_source, self._awaits_arrow = True, False
        elif found := _NEW_IPYTHON.match(text) or _OLD_IPYTHON.match(text):
            function = (found["function"] or "").rpartition(".")[2]
            frame = PastedFrame(found["path"], int(found.groupdict().get("line", 0)), function)
            self._awaits_source, self._awaits_arrow = False, True
        elif _NOTEBOOK_CELL.match(text):
            frame = PastedFrame(_CELL, 0, "")
            self._awaits_source, self._awaits_arrow = False, True
        else:
            return False
        self.end_message()
        self._stack.append(frame)
        return True

    def _read_arrow(self, line: Line) -> bool:
        found = _ARROW.fullmatch(line.text)
        if found and self._awaits_arrow:
            source = (found[2] or "").strip()
            self._stack[-1] = replace(self._stack[-1], line=int(found[1]), source=source, runs_on=line.runs_on)
            self._awaits_arrow = False
        return found is not None

    def _read_other(self, text: str) -> None:
        found = _EXCEPTION.match(text)
        if found and self._stack and self._names_exception(found[1], found[2]):
            self._start_failure(found[2], found[3] or "")
            if found[3] is None:
                self.end_message()
        elif self._awaits_source:
            if text:
                self._stack[-1] = replace(self._stack[-1], source=text)
                self._awaits_source = False
        elif (mention := _MENTION.search(text)) and not (self._stack and _is_listing(text)):
            self._start_failure(mention[1], text[mention.end() :])
        elif self._failure and (text or not self._failure.message) and len(self._failure.message) < MESSAGE_LIMIT:
            self._failure = replace(self._failure, message=f"{self._failure.message}\n{text}".strip())
        else:
            self.end_message()

    def _names_exception(self, module: str, name: str) -> bool:
        """Indentation is often lost, so only its name tells an exception from code or from a line of the log."""
        if name.endswith(("Error", "Exception", "Interrupt")) or name == "error":
            return True
        return not self._awaits_source and not name.isupper() and bool(module or _CLASS_NAME.match(name))

    def _start_failure(self, name: str, message: str) -> None:
        self.end_message()
        # A sentence such as "see train.py in main()" reads like a frame of IPython's, but gets no line.
        is_traceback = not self._is_quoted and any(frame.line for frame in self._stack)
        frames = tuple(self._stack) if is_traceback else ()
        in_thread = self._in_thread or any(frame.path.endswith("threading.py") for frame in frames)
        self._failure = Failure(name, message.strip(), frames, in_thread)
        self._in_thread = False
        self.end_stack()


def _python_frame(found: re.Match[str], runs_on: bool) -> PastedFrame:
    rest = (found["rest"] or "").strip()
    function, _, source = rest.partition(" ")
    if not re.fullmatch(_NAME, function) or "." in function:
        function, source = "", rest
    return PastedFrame(found["path"], int(found["line"]), function, source.strip() if runs_on else "", runs_on)


def _is_listing(text: str) -> bool:
    """Whether it is one of the numbered lines that IPython shows around a frame."""
    return text.partition(" ")[0].isdigit()
