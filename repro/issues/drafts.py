"""Snippets -> the scripts that may be the reporter's, the likeliest first."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from repro.issues.attachments import with_files
from repro.issues.blocks import LINE_LIMIT
from repro.issues.calls import DEFINITIONS, with_calls
from repro.issues.easing import eased
from repro.issues.handlers import uncaught
from repro.issues.names import Importer, defined_and_missing, starred
from repro.issues.remarks import values_in_comments
from repro.issues.sessions import AS_TEXT, DRAWN, echoing, last_value
from repro.issues.showing import with_last_value_shown, with_printer, with_values_printed
from repro.issues.snippets import Snippet
from repro.issues.tracebacks import Failure
from repro.sources.imports import syntax_tree

SNIPPET_LIMIT = 12
DRAFT_LIMIT = 4
# A prompt or a notebook calls these on the last value.
_SHOWS_A_VALUE = re.compile(r"__repr__|_repr_(html|latex|png|svg)_")
_FUNCTION = re.compile(r"\b[a-z]+_\w+")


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

    def edited(self, code: str, edits: Sequence[str]) -> Draft:
        return self._replace(code=code, edits=(*self.edits, *edits))

    def statement_at(self, line: int) -> frozenset[str]:
        """The lines of the innermost."""
        nodes = (node for node in ast.walk(syntax_tree(self.code.encode())) if isinstance(node, ast.stmt))
        spans = (range(node.lineno - 1, node.end_lineno or 0) for node in nodes)
        span, lines = min((one for one in spans if line - 1 in one), key=len, default=()), self.code.split("\n")
        return frozenset(lines[place].strip() for place in span)

    def without_example_at(self, line: int) -> Draft | None:
        """Only a bare expression, with another after it."""
        lines, body = self.code.split("\n"), syntax_tree(self.code.encode()).body
        examples = [node for node in body if isinstance(node, ast.Expr) and node.col_offset == 0]
        node = next((one for one in examples[:-1] if one.lineno <= line <= (one.end_lineno or 0)), None)
        if node is None:
            return None
        code = "\n".join([*lines[: node.lineno - 1], *lines[node.end_lineno :]])
        return self.edited(code, [f"left out `{ast.unparse(node)[:60]}`, which fails in another way"])

    def after(self, lines: Sequence[str]) -> Draft:
        return self.edited("\n".join([*lines, self.code]), [f"added `{line}`" for line in lines])


def drafts_of(
    snippets: Sequence[Snippet],
    failures: Sequence[Failure],
    importer: Importer,
    is_one_program: bool = False,
    has_output: bool = False,
    examples: Sequence[Snippet] = (),
    title: str = "",
    files: Mapping[str, str] = frozendict(),
) -> list[Draft]:
    """Each comes eased first, and then as it was written, in case the bug needs what that takes away.

    `examples` must run together to show what the report does."""
    snippets = [one for one in snippets if not one.quotes_the_library]
    each = list(_each_with_what_it_needs(snippets[:SNIPPET_LIMIT]))
    needed = {one.code for group in each if group[-1] in examples for one in group}
    together = [_showing(one) if one in examples else one for one in snippets if one.code in needed]
    groups = [snippets] if is_one_program else [together, *each, snippets]
    frames = [frame for failure in failures for frame in failure.frames]
    shower = next((frame.function for frame in frames if _SHOWS_A_VALUE.fullmatch(frame.function)), "")
    whole = {one.code: one for one in (_completed(_joined(group), importer, shower) for group in groups if group)}

    def rank(draft: Draft) -> tuple[bool, ...]:
        lines = {line.strip() for line in draft.code.split("\n")}
        only_defines = all(isinstance(node, DEFINITIONS) for node in syntax_tree(draft.code.encode()).body)
        is_traced = any(frame.source in lines for frame in frames if frame.source)
        # An example of where the same exception is right often comes first.
        is_titled = any(f"{name}(" in draft.code for name in _FUNCTION.findall(title[:LINE_LIMIT]))
        return not is_traced, only_defines, bool(draft.undefined), not is_titled

    drafts = []
    for draft in sorted(whole.values(), key=rank)[:DRAFT_LIMIT]:
        draft = draft if failures else draft.edited(*with_values_printed(draft.code, has_output))
        drafts += [draft.edited(*eased(draft.code)), draft]
    if drafts and failures:
        drafts += [drafts[0].edited(*uncaught(drafts[0].code, {failure.type for failure in failures}))]
        # The traceback does not tell which line of the code failed, so it may be the showing of the last value.
        if not shower and not any(frame.source in draft.code for draft in drafts for frame in frames if frame.source):
            drafts += [one.edited(*with_last_value_shown(one.code)) for one in drafts[:DRAFT_LIMIT]]
    elif drafts and has_output:
        drafts += _printed_otherwise(drafts[0], importer)
    distinct = {draft.code: draft for draft in reversed(drafts)}
    codes = dict.fromkeys(draft.code for draft in drafts)
    return [distinct[code].edited(*with_files(code, files)) for code in codes]


def _printed_otherwise(draft: Draft, importer: Importer) -> Iterator[Draft]:
    """The report does not say what showed its values."""
    yield draft.edited(with_printer(draft.code, AS_TEXT), ["printed values as text, not by `repr`"])
    if importer.offers("pprint") and (code := with_printer(draft.code, DRAWN)) != draft.code:
        yield _with_imports(draft.edited(code, ["printed values with the library's `pprint`"]), importer)
    if last := last_value(draft.code)[1]:
        # Like a prompt, this keeps quiet about None.
        code = echoing(draft.code, "sys.displayhook({})\n")
        yield _with_imports(draft.edited(code, [f"printed the value of `{last[:60]}`"]), importer)


def _showing(example: Snippet) -> Snippet:
    """An output follows it, so if it prints nothing, that is its last value."""
    if "print" in example.code or not (last := last_value(example.code)[1]):
        return example
    edits = (*example.edits, f"printed the value of `{last[:60]}`")
    return example._replace(code=f"{echoing(example.code)}\n", edits=edits)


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
    # A block that gives its own values may still build on the right example before it.
    has_values = any(told.output.wrong for told in values_in_comments(with_values_printed(group[-1].code, False)[0]))
    is_a_contrast = group[-1].is_a_contrast or any(
        one.is_a_contrast and ("assert" in one.code or not has_values) for one in group
    )
    return Draft("\n".join(one.code for one in group), tuple(dict.fromkeys(edits)), is_a_contrast=is_a_contrast)


def _value_for(name: str) -> str:
    """Where any small number will do."""
    return f"{name} = 2" if re.fullmatch(r"(?i)(n|num)_[a-z_]+s|seed", name) else ""


def _with_imports(draft: Draft, importer: Importer) -> Draft:
    found = importer.imports_for(importer.missing_in(draft.code), draft.code)
    found = {name: _value_for(name) or line for name, line in found.items()}
    # What a star brings may make names as it runs.
    undefined = () if starred(draft.code) else tuple(name for name, line in found.items() if not line)
    return draft.after([line for line in found.values() if line])._replace(undefined=undefined)


def _completed(draft: Draft, importer: Importer, shower: str) -> Draft:
    draft = _with_imports(draft.edited(*with_calls(draft.code)), importer)
    lines = draft.code.split("\n")
    for node in syntax_tree(draft.code.encode()).body:
        names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}.intersection(draft.undefined)
        if names and isinstance(node, ast.Assign | ast.Expr):
            edit = f"left out all from `{lines[node.lineno - 1][:60]}`, since `{min(names)}` is not defined"
            return draft.edited("\n".join([*lines[: node.lineno - 1], ""]), [edit])
    if shower and last_value(draft.code)[1]:
        shown = echoing(draft.code) if shower == "__repr__" else echoing(draft.code, f"({{}}).{shower}()")
        return draft.edited(f"{shown}\n", ["showed the last value"])
    return draft
