"""What a reporter says of their own code, in its comments and in sentences: a value, or that a line fails."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from repro.issues.leads import WISH, is_a_wish
from repro.judging import printed
from repro.judging.reported import ASSERTION, ReportedOutput
from repro.sources.imports import syntax_tree

_LITERAL = r"-?\d+(?:\.\d+)?(?![\w.]\w)|True|False|None|\([\d, ]*\)|\[[-\d., ]*\]"
_EMPTY = {"tuple": "()", "list": "[]", "dict": "{}", "dictionary": "{}"}
SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_COMMENTED_PRINT = re.compile(r"(?m)^[ \t]*print\(.*\)\s*(#.+(?:\n[ \t]*#.*)*)")
_ANNOUNCES_LINES = re.compile(r"(?i)\W*(?:this |it |actual )?(?:prints|outputs?|results?|returns|gives)\W*")
_AFTER_AN_ARROW = re.compile(r"[\w. ]{1,30}?[-=]+> *")
_TOLD_VALUE = re.compile(
    r"(?i)(?:\b(?:prints|outputs?|gives|returns|got|actual(?:ly)?|but (?:it )?is)\b:?|^result:|^[-=]?>+)\s*(.+)"
)
_OBJECTION = re.compile(
    r"(?i)[\s,;(<!-]*\b(and )?(but|should|expected|instead|not|wrong|incorrect|unexpected|bug)\b.*| #.*"
)
_STARTS_WITH_A_VALUE = re.compile(rf"(?:{_LITERAL}|[\[({{'\"]|[\w.]+\(|[A-Z][a-z]+[A-Z]\w*$)")
_CONDITION = re.compile(r"(?i)\b(if|when|without|with|after|before|in version)\b")
_STATED_VALUE = re.compile(
    rf"\b(?:returns|prints|gives|outputs|yields|evaluates to|results in) (?:always )?`*({_LITERAL})"
    rf"|\b(?:is|returns|prints|gives) an empty ({'|'.join(_EMPTY)})\b"
)
_FAILS = re.compile(r"(?i)\b(fail\w*|\w*errors?|raises?|throws?|crash\w*|exception)\b")
_DENIED = re.compile(r"(?i)\b(no|not|never|without|should|would|expect\w*)\b|n't")
_CALL_FAILS = re.compile(r"# .*?(\w+)\(\).{0,40}\b(fails|crashes|raises|throws)\b")
_QUOTED_CALL_FAILS = re.compile(r"`[\w.]{0,80}?(\w{1,80}\([^`\n]{0,200}\))` (?:fails|crashes|raises|throws)\b")
_ASSERTION_FAILS = re.compile(r"(?i)\bassert\w*\W+(\w+\W+){0,4}fail|\bfail\w*\W+(\w+\W+){0,3}assert")


class Told(NamedTuple):
    output: ReportedOutput
    is_sure: bool
    """Otherwise it may as well be the right value, which the reporter's own release would not print."""


def tells_a_value(comment: str) -> bool:
    return bool(_STARTS_WITH_A_VALUE.match(comment) or _TOLD_VALUE.search(comment))


def values_in_comments(code: str) -> Iterator[Told]:
    """The fullest reading first."""
    comments = [one for run in _COMMENTED_PRINT.findall(code) for one in _about_the_output(run)]
    values = [value for comment in comments if (value := _value_in(comment))]
    sure = [text for text, is_sure in values if is_sure]
    if len(sure) >= sum(bool(WISH.search(comment)) for comment in comments):
        # A bare value proves something only if it leaves nothing that is printed unsaid.
        readings = [[text for text, _ in values]] if sure or len(values) == code.count("print(") else []
        for texts in dict.fromkeys(map(tuple, [*readings, sure])):
            yield Told(ReportedOutput(printed.lines_in("\n".join(texts)), is_scattered=True), bool(sure))


def values_in_sentences(prose: str, code: str) -> Iterator[Told]:
    """Where the code prints one thing: "the `total` that I get is 0", or "it returns False"."""
    if code.count("print(") != 1 or not (shown := re.search(r"(?m)^print\((?:([\w.\[\]']+)\))?", code)):
        return
    named = rf"`{re.escape(shown[1] or '(none)')}`+[^`,]{{0,40}} (?:is|was) (?:always )?`*({_LITERAL})"
    for number, sentence in enumerate(SENTENCE_END.split(prose.strip())):
        by_name = re.search(named, sentence)
        found = by_name or _STATED_VALUE.search(sentence)
        if found and not WISH.search(sentence[: found.end()]):
            value = found[1] or _EMPTY[found[2]]
            is_the_title = number == 0 and sentence.startswith("# ")
            is_sure = is_the_title or bool(by_name and not _CONDITION.search(sentence))
            yield Told(ReportedOutput(printed.lines_in(value)), is_sure)


def failing_lines(prose: str, code: str) -> frozenset[str]:
    """Those that a comment beside or above them says fail, a call that a sentence does, and such an assertion."""
    lines, marked = ["", *(line.strip() for line in code.split("\n"))], set()
    simple = [
        node for node in ast.walk(syntax_tree(code.encode())) if isinstance(node, ast.Expr | ast.Assign | ast.Assert)
    ]
    for node in simple:
        own, above = lines[node.lineno : (node.end_lineno or node.lineno) + 1], lines[node.lineno - 1]
        comment = own[-1].partition(" #")[2] or (above if above.startswith("#") else "")
        if _FAILS.search(comment) and not _DENIED.search(comment):
            marked.update(own)
    if called := _CALL_FAILS.match(prose.strip()):
        marked.update(line for line in lines if f".{called[1]}(" in line)
    for call in _QUOTED_CALL_FAILS.findall(prose):
        marked.update(line for line in lines if call.replace(" ", "") in line.replace(" ", ""))
    assertions = [line for line in lines if ASSERTION.match(line)]
    return frozenset([*marked, *(assertions[-1:] if _ASSERTION_FAILS.search(prose) else ())])


def _about_the_output(comments: str) -> list[str]:
    """Of the comments after a `print`: the lines under "Output:", or else the one that says what comes out."""
    lines = [line.strip().lstrip("#").strip() for line in comments.split("\n")]
    if _ANNOUNCES_LINES.fullmatch(lines[0]):
        shown = takewhile(lambda line: line and not WISH.match(line), lines[1:])
        return [f"prints {line}" for line in shown]
    sure = [line for line in lines[:2] if (value := _value_in(line)) and value[1]]
    arrow = None if WISH.search(lines[0]) else _AFTER_AN_ARROW.match(lines[0])
    return sure[:1] or [lines[0][arrow.end() if arrow else 0 :]]


def states_a_wrong_value(comment: str) -> bool:
    return bool((value := _value_in(comment)) and value[1] and _STARTS_WITH_A_VALUE.match(value[0]))


def _value_in(comment: str) -> tuple[str, bool] | None:
    """And whether the comment says that this is what comes out."""
    if (found := _TOLD_VALUE.search(comment)) and not is_a_wish(comment[: found.start(1)]):
        return _OBJECTION.sub("", found[1]), True
    if not _STARTS_WITH_A_VALUE.match(comment):
        return None
    value = _OBJECTION.sub("", comment)
    # "3 (expected)" and "3, as expected" agree with the value.
    objects = value != comment and not re.search(r"(?i)\b(expected|should)\W*$", comment)
    return value, objects
