"""A block -> the Python in it, without prompts, shell commands and output."""

import ast
import re
import textwrap
import warnings
from collections.abc import Collection, Sequence
from typing import NamedTuple

from repro.issues.blocks import PROMPT, Block
from repro.issues.leads import is_a_contrast
from repro.issues.prompts import with_prompts
from repro.issues.sessions import TRACEBACK, echoing, session_in
from repro.sources.imports import syntax_tree

SIZE_LIMIT = 2**18
REPAIRS = 8
_PYTHON = ("", "python", "py", "python3", "pycon")
_OTHER_LANGUAGES = ("c", "cpp", "diff", "dockerfile", "ini", "json", "log", "toml", "xml", "yaml", "yml")
_SHELL = re.compile(r"\s*([!%]+[A-Za-z]|\$ )|(sudo|pip3?|python[\d.]*|conda|cd|export|apt|apt-get|git|uv) +[-\w./\"']")
_ONE_LINER = re.compile(
    r"""(?m)^[ $]*python[\d.]*(?P<strict> -W ?e(rror)?)? -c (?:'(?P<single>[^'\n]+)'|"(?P<double>[^"$`\\\n]+)") *\n"""
    r"(?=Traceback \(most recent)"
)
_SLASHES = re.compile(r"^(\s*)// (?=[A-Za-z]+,? [A-Za-z]|.* is )")
_NUMBERED = re.compile(r"\s*\d{1,4}[:|]?( |$)")
_OLD_PRINT = re.compile(r"^(\s*)print +([^(\s][^#]*?),?\s*$")
_ANNOUNCEMENT = re.compile(r"(?i)\W*(actual )?(outputs?|results?|prints|gives|returns) ?:\s*")
_SHOWS_A_VALUE = re.compile(r"(?i)\b(actual|expect\w*|got|get|gives|prints|outputs?|results?|returns|shows)\b")
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''", "\u200b")
_SHORT_BLOCKS = ("if", "elif", "else", "try", "except", "finally")
_ACTS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assert, ast.Assign)


class Snippet(NamedTuple):
    code: str
    edits: tuple[str, ...] = ()
    output: str = ""
    """What the same block shows it to print."""
    is_a_contrast: bool = False
    """The words before it say that it shows what is right, or what used to be."""
    has_right_errors: bool = False
    bare_errors: tuple[tuple[str, str], ...] = ()

    @property
    def quotes_the_library(self) -> bool:
        """No script has a relative import, or returns outside a function."""
        nodes = list(syntax_tree(self.code.encode()).body)
        for node in nodes:
            nodes += [*node.body, *node.orelse] if isinstance(node, ast.If | ast.For | ast.While) else []
        return any(isinstance(node, ast.Return) or (isinstance(node, ast.ImportFrom) and node.level) for node in nodes)


Pieces = Sequence[tuple[Block, Snippet | None]]


def pieces_of(blocks: Sequence[Block]) -> Pieces:
    """Each block, with its code."""
    pieces, defined = [], set[str]()
    for block in blocks:
        snippet = snippet_in(block, frozenset() if _SHOWS_A_VALUE.search(block.lead) else defined)
        defined.update(re.findall(r"(?m)^(?:class|def) (\w+)", snippet.code) if snippet else ())
        pieces.append((block, snippet))
    return pieces


def has_blocks_of_code(pieces: Pieces) -> bool:
    """Inline code counts only if there is nothing better. What is quoted from the library's source is not."""
    snippets = (snippet for block, snippet in pieces if snippet and block.kind != "inline")
    return any(re.search(r"\(|import ", one.code) and not one.quotes_the_library for one in snippets)


def snippet_in(block: Block, defined: Collection[str] = ()) -> Snippet | None:
    """`defined` are the reporter's own classes and functions."""
    if block.kind == "output" or block.language in _OTHER_LANGUAGES or len(block.text) > SIZE_LIMIT:
        return None
    lines = with_prompts(textwrap.dedent(block.text.expandtabs(4)).lstrip("\n").split("\n"))
    edits, between, output = list[str](), list[str](), list[str]()
    is_typed, has_right_errors = any(map(PROMPT.match, lines)), False
    bare_errors: tuple[tuple[str, str], ...] = ()
    if command := _ONE_LINER.search(block.text):
        lines, is_typed = _as_script(command), True
        edits.append("took the code of `python -c`")
    elif is_typed:
        lines, output, has_right_errors, bare_errors = session_in(lines)
        edits.append("took the code after the prompts, and printed the values that they echo")
        edits += ["left out what raises, since a remark calls another line wrong"] if has_right_errors else []
    elif is_typed := bool(block.value and re.search(r"\w\([^)]|[\w)] ?[-+*/@]", block.text)):
        lines, output = [echoing(block.text)], [block.value]
        edits.append(f"printed the value of `{block.text[:60]}`")
    elif (end := next((place for place, line in enumerate(lines) if TRACEBACK.search(line)), None)) is not None:
        lines = lines[:end]
        edits.append("left out the traceback after the code")
    elif (end := next((place for place, line in enumerate(lines) if _ANNOUNCEMENT.fullmatch(line)), 0)) and (
        not lines[end].lstrip().startswith("#")
    ):
        lines, output = lines[:end], lines[end + 1 :]
        edits.append("left out the output after the code")
    if lines and lines[0].strip() in _PYTHON[1:]:
        lines = lines[1:]
    if all(numbers := [_NUMBERED.match(line) for line in lines if line.strip()]) and len(numbers) > 2:
        lines = [line[(found.end() if (found := _NUMBERED.match(line)) else 0) :] for line in lines]
        edits.append("left out the numbers of the lines")
    if block.language not in _PYTHON:
        edits.append(f"read a block that is marked {block.language[:20]} as Python")
    edits += [f"left out `{line.strip()[:60]}`" for line in lines if _SHELL.match(line)]
    edits += ["made comments of the lines that start with //"] if any(map(_SLASHES.match, lines)) else []
    lines = [_SLASHES.sub(r"\1# ", _without_shell(line)) for line in lines]
    for repairs in range(REPAIRS):
        code = textwrap.dedent("\n".join(lines)).strip("\n")
        lines, error = code.split("\n"), _syntax_error(code)
        if error is None:
            is_code = any(is_typed or _acts(statement, defined) for statement in syntax_tree(code.encode()).body)
            is_code = is_code or (block.is_said_to_fail and re.search(r"\w\([^)]", code) is not None)
            # A line of a drawing or a table may parse by chance.
            is_code = is_code and (not repairs or re.search(r"\(|import ", code) is not None)
            # What a session shows is weighed with the others.
            is_right = block.is_a_foil or (not output and is_a_contrast(block.lead))
            told, shown = tuple(dict.fromkeys(edits)), "\n".join([*between, *output])
            return Snippet(f"{code}\n", told, shown, is_right, has_right_errors, bare_errors) if is_code else None
        place = min((error.lineno or 1) - 1, len(lines) - 1)
        if code != code.translate(_TYPOGRAPHY):
            lines, edit = code.translate(_TYPOGRAPHY).split("\n"), "straightened the quotes"
        elif "Missing parentheses in call to 'print'" in error.msg:
            lines, edit = [_OLD_PRINT.sub(r"\1print(\2)", line) for line in lines], "gave `print` its parentheses"
        elif "expected an indented block" in error.msg and not lines[place].rstrip().endswith(":"):
            lines, edit = _indented(lines), "put back the lost indentation"
        elif place == 0 and not lines[0].startswith(("import ", "from ")):
            lines, edit = lines[1:], f"left out `{lines[0].strip()[:60]}`, which is not Python"
        elif "unexpected indent" in error.msg:
            lines, edit = [*lines[:place], textwrap.dedent("\n".join(lines[place:]))], "took out stray indentation"
        elif lines[place - 1].startswith("print(") and any(line.startswith("print(") for line in lines[place:]):
            between.append(lines.pop(place))
            edit = "left out the output between the lines of code"
        else:
            output, edit = (
                [*lines[place:], *output],
                f"left out all from `{lines[place].strip()[:60]}`, which is not Python",
            )
            lines = lines[:place]
        edits.append(edit)
    return None


def _as_script(command: re.Match[str]) -> list[str]:
    strict = ['import warnings; warnings.simplefilter("error")'] if command["strict"] else []
    return [*strict, command["single"] or command["double"]]


def _without_shell(line: str) -> str:
    if timed := re.match(r"(\s*)%time(?:it)? (.*)", line):
        return timed[1] + timed[2]
    if not _SHELL.match(line):
        return line
    return line[: len(line) - len(line.lstrip())] + "pass" if line[0].isspace() else ""


def _indented(lines: Sequence[str]) -> list[str]:
    """A loop runs to the end, a function to the next blank line, and any other block for one statement."""
    result: list[str] = []
    openers: list[str] = []
    for line in map(str.strip, lines):
        word = re.split(r"\W", line)[0]
        if word in ("def", "class") or "__name__" in line:
            openers = ["class"] if "(self" in line else []
        elif not line and "def" in openers:
            openers = []
        result.append("    " * len(openers) + line if line else "")
        if line.endswith(":"):
            openers.append("main" if "__name__" in line else word)
        while line and not line.endswith(":") and openers and openers[-1] in _SHORT_BLOCKS:
            openers.pop()
    return result


def _syntax_error(code: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))
    return None


def _acts(statement: ast.stmt, defined: Collection[str]) -> bool:
    """Much output parses too: `(7, 7, 3)`, `Python: 3.9`, `Box(0, 1)`."""
    if isinstance(statement, ast.Expr):
        calls = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
        named = [ast.unparse(call) for call in calls]
        return any(name in defined or re.search(r"^print$|[._]", name) for name in named)
    return isinstance(statement, (*_ACTS, ast.For, ast.While, ast.If, ast.With, ast.Try))
