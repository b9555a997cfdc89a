"""Snippets -> the scripts that may be the reporter's, the likeliest first."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repro.issues.blocks import LINE_LIMIT
from repro.issues.easing import eased
from repro.issues.names import Importer, defined_and_missing, starred
from repro.issues.remarks import states_a_wrong_value, tells_a_value
from repro.issues.sessions import echoing
from repro.issues.snippets import Snippet
from repro.issues.tracebacks import Failure
from repro.sources.imports import syntax_tree

SNIPPET_LIMIT = 12
DRAFT_LIMIT = 4
# A prompt or a notebook calls these on the last value.
_SHOWS_A_VALUE = re.compile(r"__repr__|_repr_(html|latex|png|svg)_")
_FUNCTION = re.compile(r"\b[a-z]+_\w+")
_ECHO = re.compile(r"(?m)^print\(repr\((.*)\)\)(\s*#.*)?$")


class Draft(NamedTuple):
    code: str
    edits: tuple[str, ...]
    undefined: tuple[str, ...] = ()
    """Names that the reporter's code uses, and that nothing supplies."""
    is_a_contrast: bool = False
    """Then a value in it, or an assertion, may well be the right behaviour."""

    @property
    def runs_something(self) -> bool:
        """The imports that are left of a fragment do not count."""
        idle = (ast.FunctionDef, ast.ClassDef, *((ast.Import, ast.ImportFrom) if self.undefined else ()))
        return any(not isinstance(node, idle) for node in syntax_tree(self.code.encode()).body)

    def edited(self, code: str, *edits: str) -> Draft:
        return self._replace(code=code, edits=(*self.edits, *edits))


def drafts_of(
    snippets: Sequence[Snippet],
    failures: Sequence[Failure],
    importer: Importer,
    is_one_program: bool = False,
    has_output: bool = False,
    examples: Sequence[Snippet] = (),
    title: str = "",
) -> list[Draft]:
    """Each comes eased first, and then as it was written, in case the bug needs what that takes away.

    `examples` must run together to show what the report does."""
    each = list(_each_with_what_it_needs(snippets[:SNIPPET_LIMIT]))
    needed = {one.code for group in each if group[-1] in examples for one in group}
    together = [_showing(one) if one in examples else one for one in snippets if one.code in needed]
    groups = [snippets] if is_one_program else [together, *each, snippets]
    frames = [frame for failure in failures for frame in failure.frames]
    shower = next((frame.function for frame in frames if _SHOWS_A_VALUE.fullmatch(frame.function)), "")
    whole = {one.code: one for one in (_completed(_joined(group), importer, shower) for group in groups if group)}

    def rank(draft: Draft) -> tuple[bool, ...]:
        lines = {line.strip() for line in draft.code.split("\n")}
        only_imports = all(
            isinstance(node, ast.Import | ast.ImportFrom) for node in syntax_tree(draft.code.encode()).body
        )
        is_traced = any(frame.source in lines for frame in frames if frame.source)
        # An example of where the same exception is right often comes first.
        is_titled = any(f"{name}(" in draft.code for name in _FUNCTION.findall(title[:LINE_LIMIT]))
        return not is_traced, only_imports, bool(draft.undefined), not is_titled

    drafts = []
    for draft in sorted(whole.values(), key=rank)[:DRAFT_LIMIT]:
        draft = draft if failures else _with_values_printed(draft, has_output)
        code, edits = eased(draft.code)
        drafts += [draft.edited(code, *edits), draft] if edits else [draft]
    if has_output and not failures and drafts and _ECHO.search(first := drafts[0].code):
        drafts.append(drafts[0].edited(_ECHO.sub(r"print((\1))\2", first), "printed values as text, not by `repr`"))
    return drafts


def _showing(example: Snippet) -> Snippet:
    """An output follows it, so if it prints nothing, that is its last value."""
    body = syntax_tree(example.code.encode()).body
    if "print" in example.code or not body or (shown := echoing(last := ast.unparse(body[-1]))) == last:
        return example
    code = "\n".join([*example.code.split("\n")[: body[-1].lineno - 1], shown, ""])
    return example._replace(code=code, edits=(*example.edits, f"printed the value of `{last[:60]}`"))


def _each_with_what_it_needs(snippets: Sequence[Snippet]) -> Iterator[list[Snippet]]:
    for place, snippet in enumerate(snippets):
        group, missing = [snippet], set(defined_and_missing(snippet.code)[1])
        for earlier in reversed(snippets[:place]):
            defined, lacking = defined_and_missing(earlier.code)
            if missing & defined or (missing and starred(earlier.code)):
                group.insert(0, earlier)
                missing = (missing - defined) | lacking
        yield group


def _joined(group: Sequence[Snippet]) -> Draft:
    edits = [edit for snippet in group for edit in snippet.edits]
    edits += [f"joined {len(group)} blocks"] if len(group) > 1 else []
    return Draft(
        "\n".join(snippet.code for snippet in group),
        tuple(dict.fromkeys(edits)),
        is_a_contrast=any(one.is_a_contrast for one in group),
    )


def _with_values_printed(draft: Draft, has_output: bool) -> Draft:
    """As a notebook or a prompt would, for code that prints nothing by itself or has the value in a comment."""
    body, lines = syntax_tree(draft.code.encode()).body, draft.code.encode().split(b"\n")
    is_silent, edits = "print" not in draft.code, list[str]()
    for node in reversed(body):
        text, last, end = ast.unparse(node), (node.end_lineno or 1) - 1, node.end_col_offset or 0
        comment = lines[last][end:].decode().partition("#")[2].strip()
        if _keeps_a_result(node) and states_a_wrong_value(comment) and node.col_offset == 0:
            name = text.partition(" ")[0]
            lines[last] = lines[last][:end] + f"\nprint({name})".encode() + lines[last][end:]
            edits.insert(0, f"printed the value of `{name}`")
        if not isinstance(node, ast.Expr) or isinstance(node.value, ast.Constant) or echoing(text) == text:
            continue
        is_shown = not isinstance(node.value, ast.Call) or (node is body[-1] and has_output)
        if (is_silent and is_shown) or tells_a_value(comment):
            lines[last] = lines[last][:end] + b"))" + lines[last][end:]
            first = lines[node.lineno - 1]
            opening = b"print(repr(" if not isinstance(node.value, ast.Tuple) else b"print(("
            lines[node.lineno - 1] = first[: node.col_offset] + opening + first[node.col_offset :]
            edits.insert(0, f"printed the value of `{text[:60]}`")
    return draft.edited(b"\n".join(lines).decode(), *edits)


def _keeps_a_result(node: ast.stmt) -> bool:
    is_plain = isinstance(node, ast.Assign) and [type(target) for target in node.targets] == [ast.Name]
    return is_plain and any(isinstance(inner, ast.Call) for inner in ast.walk(node))


def _value_for(name: str) -> str:
    """Where any small number will do."""
    return f"{name} = 2" if re.fullmatch(r"(?i)(n|num)_[a-z_]+s|seed", name) else ""


def _completed(draft: Draft, importer: Importer, shower: str) -> Draft:
    missing = importer.missing_in(draft.code)
    found = {name: _value_for(name) or importer.import_of(name, draft.code) for name in missing}
    if imports := [line for line in found.values() if line]:
        draft = draft.edited("\n".join([*imports, draft.code]), *(f"added `{line}`" for line in imports))
    # What a star brings may make names as it runs.
    draft = draft._replace(
        undefined=tuple(name for name, line in found.items() if not line and not starred(draft.code))
    )
    body, lines = syntax_tree(draft.code.encode()).body, draft.code.split("\n")
    for node in body:
        names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}.intersection(draft.undefined)
        if names and isinstance(node, ast.Assign | ast.Expr):
            edit = f"left out all from `{lines[node.lineno - 1][:60]}`, since `{min(names)}` is not defined"
            return draft.edited("\n".join([*lines[: node.lineno - 1], ""]), edit)
    if shower and body and (last := ast.unparse(body[-1])) != echoing(last):
        shown = echoing(last) if shower == "__repr__" else echoing(last, f"({{}}).{shower}()")
        return draft.edited("\n".join([*lines[: body[-1].lineno - 1], shown, ""]), "showed the last value")
    used = {node.id for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)}
    uncalled = [node for node in body if isinstance(node, ast.FunctionDef) and node.name not in used]
    calls = list(filter(None, map(_call_of, uncalled)))
    if calls and all(isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef) for node in body):
        return draft.edited("\n".join([draft.code, *calls, ""]), *(f"added the call `{call}`" for call in calls))
    return draft


def _call_of(function: ast.FunctionDef) -> str:
    """Of one that takes nothing, or just what pytest's `parametrize` lists."""
    match function.decorator_list:
        case [] if not function.args.args:
            return f"{function.name}()"
        case [ast.Call(ast.Attribute(attr="parametrize"), [ast.Constant(str(names)), values])]:
            if re.findall(r"\w+", names) == [one.arg for one in function.args.args]:
                return f"for {names} in {ast.unparse(values)}: {function.name}({names})"
    return ""
