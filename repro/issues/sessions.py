"""An interactive session -> the code that was typed, and what it showed."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from repro.issues.blocks import PROMPT
from repro.sources.imports import syntax_tree

TRACEBACK = re.compile(r'Traceback \(most recent|^\W*File "[^"]+", line \d|^-{20,}$|^[\w.]+(Error|Exception): ')
BY_REPR, AS_TEXT, DRAWN = "print(repr({}))", "print(({}))", "pprint({})"
_BY_IPYTHON = "print(IPython.lib.pretty.pretty({}))"
_ASKS_A_VERSION = re.compile(r"__version__|sys\.version|show_versions")
_MORE = re.compile(r"\s*\.\.\.:?( |$)")
_ARROW = re.compile(r"(?<!\s)\s+<-{2,}.*")
_REMARK = re.compile(r"(?<!\s)\s+(<-+ [A-Za-z]+ [a-z].*|<-+ ?(?i:wrong|bug|incorrect|unexpected).*)")
_CALLED_WRONG = re.compile(r"(?i)(#|<--)(?!.*\b(also|too|same)\b).*\b(wrong|incorrect|not (handled )?correct(ly)?)\b")
# Letters such as the integers' Z, mathematical operators, and the pieces of brackets and boxes.
_DRAWING = re.compile("[\u03c0\u2100-\u214f\u2200-\u22ff\u239b-\u23b3\u2500-\u257f]")
_PRINTS = re.compile(r"(\w+\.)*(p|pretty_)?print")
_A_TYPE = re.compile(r"type\(.*\)|.*\.__class__")
_BARE_ERROR = re.compile(r"(?:(?:-{20,}|Traceback \(most recent call last\):|\.\.\.)\s+)*([A-Z]\w*Error)")
_NUMBERED_VALUE = re.compile(r"\bOut\[(\d+)\]")
_SENTENCE = re.compile(r"[A-Z][a-z]*,?( [a-z']+,?){3}")


class Session(NamedTuple):
    code: list[str]
    output: list[str]
    has_right_errors: bool
    """Its exceptions show how a later line, which is called wrong, ought to end. They are left out."""
    bare_errors: tuple[tuple[str, str], ...]
    """Each line that it shows to raise, with the type, where that is all that it shows."""


class _Entry(NamedTuple):
    prompt: str
    typed: list[str]
    shown: list[str]

    @property
    def has_failed(self) -> bool:
        return any(map(TRACEBACK.search, self.shown)) or bool(self.bare_error)

    @property
    def bare_error(self) -> str:
        found = _BARE_ERROR.fullmatch("\n".join(self.shown).strip())
        return found[1] if found and not _A_TYPE.fullmatch(self.statement.strip()) else ""

    @property
    def number(self) -> str:
        """IPython's."""
        return "".join(re.findall(r"\d", self.prompt))

    @property
    def statement(self) -> str:
        return _NUMBERED_VALUE.sub(r"_\1", _ARROW.sub("", "\n".join(self.typed)))


def last_value(code: str) -> tuple[str, str]:
    """The code before the expression that a prompt would show, and that. The second is empty if there is none."""
    body = syntax_tree(code.encode()).body
    if not body or not isinstance(body[-1], ast.Expr) or _PRINTS.match(value := ast.unparse(body[-1])):
        return code, ""
    lines = code.encode().split(b"\n")[: body[-1].lineno]
    return b"\n".join([*lines[:-1], lines[-1][: body[-1].col_offset]]).decode(), value


def echoing(code: str, printer: str = BY_REPR) -> str:
    """Its last value is printed, as at a prompt."""
    before, value = last_value(code)
    return before + printer.format(value) if value else code


def session_in(lines: Sequence[str]) -> Session:
    entries = _entries(lines)
    wrong = [entry for entry in entries if _CALLED_WRONG.search(entry.typed[0])]
    has_right_errors = any(entry.has_failed for entry in entries) and any(entry.shown for entry in wrong)
    has_right_errors = has_right_errors and not any(entry.has_failed for entry in wrong)
    echoes = [entry for entry in entries if last_value(entry.statement)[1] and not entry.has_failed]
    # A library that draws one value has taken over the prompt's printing.
    is_drawn = any(_DRAWING.search(line) for entry in echoes for line in entry.shown)
    recalled = {name for entry in entries for name in _earlier_values_in(entry.statement)}
    code, output = [], []
    for entry in entries:
        statement = entry.statement
        if not entry.has_failed:
            printer = DRAWN if is_drawn else _BY_IPYTHON if _is_ipythons_own(entry) else BY_REPR
            names = [name for name in dict.fromkeys(("_", f"_{entry.number}")) if name in recalled]
            if names and entry.shown and last_value(statement)[1]:
                statement = echoing(statement, " = ".join([*names, "{}\n"])) + names[0]
            code += (echoing(statement, printer) if entry.shown else statement).split("\n")
            output += [] if _ASKS_A_VERSION.search(entry.statement) else entry.shown
        elif not has_right_errors:
            fails_to_show = any("in __repr__" in line for line in entry.shown)
            code += (echoing(statement) if fails_to_show else statement).split("\n")
    bare = [
        (entry.typed[0].strip(), entry.bare_error) for entry in entries if entry.bare_error and not has_right_errors
    ]
    return Session(code, output, has_right_errors, tuple(bare))


def _entries(lines: Sequence[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    for before, line in zip(["", *lines], lines, strict=False):
        last = entries[-1] if entries else None
        if prompt := PROMPT.match(line):
            # IPython ignores the indentation of a first line.
            typed = line[prompt.end() :]
            entries.append(_Entry(prompt[0], [typed.lstrip() if "[" in prompt[0] else typed], []))
        elif last and not last.shown and (more := _MORE.match(line)):
            last.typed.append(line[more.end() :])
        elif last and not last.shown and line[:1].isspace() and _has_an_open_bracket(last):
            last.typed.append(line)
        elif last and not last.shown and _goes_on(last, line):
            last.typed.append(line[len(last.prompt) :])
        elif last and last.shown and not before.strip() and _SENTENCE.match(line) and last_value(last.statement)[1]:
            # The value has ended, and this is the reporter speaking.
            continue
        elif last and line.strip() and not line.lstrip().startswith("# "):
            last.shown.append(_REMARK.sub("", re.sub(r"^Out ?\[\d+\]: ?", "", line)))
    return entries


def _goes_on(entry: _Entry, line: str) -> bool:
    """A notebook's cell is only aligned under its first line."""
    is_aligned = bool(entry.number and line.strip()) and line[: len(entry.prompt)].isspace()
    return is_aligned and not _PRINTS.match(entry.typed[-1])


def _has_an_open_bracket(entry: _Entry) -> bool:
    is_open = sum(map(entry.statement.count, "([{")) > sum(map(entry.statement.count, ")]}"))
    return is_open and not syntax_tree(entry.statement.encode()).body


def _earlier_values_in(statement: str) -> set[str]:
    nodes = ast.walk(syntax_tree(statement.encode()))
    loaded = (node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    return {name for name in loaded if re.fullmatch(r"_\d*", name)}


def _is_ipythons_own(entry: _Entry) -> bool:
    """Unlike `repr`, it names a class barely, and gives each item of a long collection a line."""
    is_broken_up = len(entry.shown) > 1 and any(re.match(r"[\[({].*,$", line.strip()) for line in entry.shown[:2])
    return bool(entry.number) and (is_broken_up or bool(_A_TYPE.fullmatch(last_value(entry.statement)[1])))
