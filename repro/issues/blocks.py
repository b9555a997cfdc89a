"""Cuts a post into the pieces that may be code or output, whether or not the reporter fenced them."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from repro.issues.leads import is_a_premise, is_healthy, is_under_expected, shows_the_expected, which_are_foils

LINE_LIMIT = 1000
PARAGRAPH_LIMIT = 200
PROMPT = re.compile(r"\s*(>>>(?=[A-Za-z(\[])|(>>>|In ?\[\d*\]:)( |$))")
# Markdown only sees a fence at the start of a line.
_LATE_FENCE = re.compile(r"(?m)^([^`\n]*[^\s`>*-])[ \t]*(```\w*)[ \t]*$")
_QUOTE = re.compile(r"^ {0,3}> ?(?!>>)")
_ANNOUNCES_OUTPUT = re.compile(
    r"(?i)\b(outputs?|results?|prints|printed|get|got|gives)\W*:\W*$|^\s*(prints|results in)\s*$"
)
_GIVES = re.compile(r" (now |currently )?(gives|returns|produces|yields|prints|outputs|evaluates to):? $")
_JUST_ANNOUNCES = re.compile(r"(?i)\s*((it |this |which )?(returns|gives|prints|outputs)|the (output|result) is)?\W*")
_FAILS = re.compile(r" (raises|fails|throws|crashes)\b")
_CONTINUES = re.compile(r"(else|elif|except|finally|try)\b.*:$|[@#)\]}]|// |[!%]\w")
_STATEMENTS = (ast.Import, ast.ImportFrom, ast.Assign, ast.AugAssign, ast.Assert, ast.Raise, ast.Return, ast.Delete)
_COMPOUND = (ast.For, ast.While, ast.If, ast.With, ast.FunctionDef, ast.ClassDef, ast.Break, ast.Continue, ast.Pass)


class Block(NamedTuple):
    text: str
    kind: Literal["fenced", "bare", "output", "inline"]
    language: str = ""
    lead: str = ""
    """The words before it."""
    is_cut: bool = False
    """The post ends inside it."""
    is_said_to_fail: bool = False
    value: str = ""
    """What the sentence says that inline code gives."""
    is_a_foil: bool = False
    """It shows what an older release or another program does, or what the library ought to."""


def blocks_of(post: str) -> list[Block]:
    """In order, with the inline ones last."""
    post = _LATE_FENCE.sub(r"\1\n\2", post.replace("\u00a0", " "))
    tokens, lines = MarkdownIt("commonmark", {"html": False}).parse(post), post.split("\n")
    blocks: list[Block] = []
    sentences: list[list[Token]] = []
    end, is_expected = 0, False
    for token in tokens:
        follows_a_fence = token.map and blocks and not "".join(lines[end : token.map[0]]).strip()
        if follows_a_fence and (shown := _announced(token.children or ())):
            blocks.append(Block(shown[0].content, "output"))
            sentences.append(shown[1:])
        elif token.children:
            sentences.append(token.children)
        elif token.type == "fence" and token.map:
            between = [_QUOTE.sub("", line) for line in lines[end : token.map[0]]]
            blocks += _unfenced(between)
            end, info = token.map[1], token.info.strip()
            # Code that starts on the fence's own line is taken for the name of a language.
            first = re.sub(r"^(python|py) ", "", info) + "\n" if re.search(r"[=(]|import ", info) else ""
            lead = next((line for line in reversed(between) if line.strip()), "")
            is_cut = end >= len(lines) and token.markup not in lines[-1]
            block = Block(first + token.content, "fenced", "" if first else info.lower(), lead, is_cut)
            is_expected = is_under_expected(between, is_expected)
            blocks.append(block._replace(is_a_foil=is_expected and shows_the_expected(lead, block.text)))
    blocks += _unfenced([_QUOTE.sub("", line) for line in lines[end:]])
    return [*_with_foils(blocks), *(block for sentence in sentences for block in _inline(sentence))]


def _announced(children: Sequence[Token]) -> list[Token]:
    """From the first inline code on, if that is on a line of its own or only a word such as "returns" precedes it."""
    place = next((place for place, child in enumerate(children) if child.type == "code_inline"), len(children))
    words, rest = "".join(child.content for child in children[:place]), list(children[place:])
    ends_its_line = len(rest) == 1 or (len(rest) > 1 and words and "break" in rest[1].type)
    return rest if ends_its_line and _JUST_ANNOUNCES.fullmatch(words) else []


def _with_foils(blocks: Sequence[Block]) -> Iterator[Block]:
    """An output that only a word such as "returns" introduces goes with the block before it."""
    is_a_foil = False
    for block, is_one in zip(blocks, which_are_foils([block.lead for block in blocks]), strict=True):
        is_a_foil = is_one or (is_a_foil and block.kind != "bare" and bool(_JUST_ANNOUNCES.fullmatch(block.lead)))
        yield block._replace(is_a_foil=is_a_foil or block.is_a_foil)


def _inline(children: Sequence[Token]) -> Iterator[Block]:
    leads = accumulate(children, lambda lead, child: lead if "break" in child.type else child.content, initial="")
    premises = set[int]()
    for place, (lead, child) in enumerate(zip(leads, children, strict=False)):
        if child.type == "code_inline":
            tail, value, rest = [*(one.content for one in children[place + 1 : place + 4]), "", "", ""][:3]
            is_given = _GIVES.match(tail) and not is_healthy(rest.partition(". ")[0])
            if _GIVES.match(tail) and is_a_premise(lead, rest):
                premises.update((place, place + 2))
            is_said_to_fail, given = bool(_FAILS.match(tail)), value if is_given and place not in premises else ""
            yield Block(child.content, "inline", "", lead, False, is_said_to_fail, given, place in premises)


def _unfenced(lines: Sequence[str]) -> Iterator[Block]:
    lines = [re.sub(r"^`{1,2}(?!`)|(?<!`)`{1,2}$", "", line.rstrip()) for line in lines]
    start = 0
    while start < len(lines):
        follows_a_frame = start > 0 and 'File "' in lines[start - 1]
        if PROMPT.match(lines[start]):
            end = _paragraph_end(lines, start)
            yield Block("\n".join(lines[start:end]), "bare")
        elif _is_code(lines[start].strip()) and not follows_a_frame:
            end = _code_end(lines, start)
            yield Block("\n".join(lines[start:end]), "bare")
        elif _ANNOUNCES_OUTPUT.search(lines[start][-LINE_LIMIT:]):
            first = next((place for place in range(start + 1, len(lines)) if lines[place].strip()), len(lines))
            yield Block("\n".join(lines[first : _paragraph_end(lines, first)]), "output", lead=lines[start])
            end = start + 1
        else:
            end = start + 1
        start = end


def _paragraph_end(lines: Sequence[str], start: int) -> int:
    end = min(len(lines), start + PARAGRAPH_LIMIT)
    return next((place for place in range(start, end) if not lines[place].strip()), end)


def _code_end(lines: Sequence[str], start: int) -> int:
    end, depth = start, 0
    for place in range(start, len(lines)):
        line = lines[place]
        is_heading = re.match(r"#{2,} ", line)
        if line.strip():
            goes_on = depth > 0 or line[0].isspace() or _CONTINUES.match(line) or _is_code(line.strip())
            if is_heading or 'File "' in line or not goes_on:
                break
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
            end = place + 1
    return max(end, start + 1)


def _is_code(line: str) -> bool:
    """Whether it starts a statement that no sentence would be mistaken for."""
    for ending in ("", " pass", ")", "]", "}", "))") if 0 < len(line) < LINE_LIMIT else ():
        try:
            with warnings.catch_warnings(action="ignore"):
                first = ast.parse(line + ending).body[:1]
        except SyntaxError, ValueError, RecursionError, MemoryError:
            continue
        return any(
            isinstance(node, _STATEMENTS + _COMPOUND)
            or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and not re.match(r"\w+ \(", line))
            for node in first
        )
    return False
