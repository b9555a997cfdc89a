"""An interactive session -> the code that was typed, and what it showed."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from repro.issues.blocks import PROMPT
from repro.sources.imports import syntax_tree

TRACEBACK = re.compile(r'Traceback \(most recent|^\W*File "[^"]+", line \d|^-{20,}$|^[\w.]+(Error|Exception): ')
_ASKS_A_VERSION = re.compile(r"__version__|sys\.version|show_versions")
_MORE = re.compile(r"\s*\.\.\.:?( |$)")
_ARROW = re.compile(r"\s+<-{2,}.*")
_CALLED_WRONG = re.compile(r"(?i)(#|<--)(?!.*\b(also|too|same)\b).*\b(wrong|incorrect|not (handled )?correct(ly)?)\b")
_DRAWN = re.compile("[\u239b-\u23b3\u2500-\u257f]")
_PRINTS = re.compile(r"(\w+\.)*(p|pretty_)?print")


class Session(NamedTuple):
    code: list[str]
    output: list[str]
    has_right_errors: bool
    """Its exceptions show how a later line, which is called wrong, ought to end. They are left out."""


class _Entry(NamedTuple):
    typed: list[str]
    shown: list[str]

    @property
    def has_failed(self) -> bool:
        return any(map(TRACEBACK.search, self.shown))


def echoing(statement: str, printer: str = "print(repr({}))") -> str:
    """An expression's value is printed, as at a prompt."""
    body = syntax_tree(statement.encode()).body
    if len(body) != 1 or not isinstance(body[0], ast.Expr) or _PRINTS.match(statement):
        return statement
    return printer.format(ast.unparse(body[0]))


def session_in(lines: Sequence[str]) -> Session:
    entries: list[_Entry] = []
    for line in lines:
        if prompt := PROMPT.match(line):
            entries.append(_Entry([line[prompt.end() :]], []))
        elif entries and (more := _MORE.match(line)) and not entries[-1].shown:
            entries[-1].typed.append(line[more.end() :])
        elif entries and line.strip() and not line.lstrip().startswith("# "):
            entries[-1].shown.append(re.sub(r"^Out ?\[\d+\]: ?", "", line))
    wrong = [entry for entry in entries if _CALLED_WRONG.search(entry.typed[0])]
    has_right_errors = any(entry.has_failed for entry in entries) and any(entry.shown for entry in wrong)
    has_right_errors = has_right_errors and not any(entry.has_failed for entry in wrong)
    code, output = [], []
    for entry in entries:
        statement = _ARROW.sub("", "\n".join(entry.typed))
        if not entry.has_failed:
            # IPython draws a value with the library's own printer.
            is_drawn = any(map(_DRAWN.search, entry.shown))
            echoed = echoing(statement, "pprint({})") if is_drawn else echoing(statement)
            code += (echoed if entry.shown else statement).split("\n")
            output += [] if _ASKS_A_VERSION.search(statement) else entry.shown
        elif not has_right_errors:
            code += (echoing(statement) if any("in __repr__" in line for line in entry.shown) else statement).split(
                "\n"
            )
    return Session(code, output, has_right_errors)
