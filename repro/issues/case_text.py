"""A script and its failure -> the text of a case. The script's code only ever stands inside the case's function."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from repro.api.symptoms import Dies, Raises, WrongValue
from repro.judging.printed import ANY, Lines
from repro.support.errors import UsageError
from repro.support.text import one_line

_INDENT = "    "
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class NewCase:
    name: str
    title: str
    report: str | None
    needs: Sequence[str]
    reporter: Mapping[str, str]
    code: str
    symptom: Raises | Dies | WrongValue
    failing_lines: Sequence[int] = ()
    """The script's lines that the failure passed through, outermost first."""
    wrong: Lines = ()
    """What it prints, if that is the symptom."""
    asserted: Asserted | None = None


@dataclass(frozen=True)
class Asserted:
    """The script's own assertion that fails, as a comparison. Each field is code."""

    line: int
    actual: str
    right: str
    wrong: str = "False"


def assertion_at(code: str, line: int) -> Asserted | None:
    """Only one that stands by itself can become a step of the case. With `==`, the wrong value is not known yet."""
    for node in _flattened(ast.parse(code).body, code):
        if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or line):
            test = node.test
            if isinstance(test, ast.Compare) and [type(one) for one in test.ops] == [ast.Eq]:
                actual, right = sorted(map(ast.unparse, (test.left, *test.comparators)), key=is_plain_value)
                return Asserted(node.lineno, actual, right, wrong="")
            return Asserted(node.lineno, f"bool({ast.unparse(test)})", "True")
    return None


def is_plain_value(code: str) -> bool:
    try:
        ast.literal_eval(code)
    except ValueError, SyntaxError:
        return False
    return True


def case_text(case: NewCase) -> str:
    statements = list(_flattened(ast.parse(case.code).body, case.code))
    if any(isinstance(node, ast.ImportFrom) and node.names[0].name == "*" for node in statements):
        raise UsageError("A case's code stands in a function, where `import *` cannot. Name what the script imports.")
    start, end = _trigger(statements, case.failing_lines)
    before, inside, after = (
        _text(part, case.code) for part in (statements[:start], statements[start:end], statements[end:])
    )
    if told := case.asserted:
        # The statement before it mostly makes the call whose result is wrong.
        first = start - any(isinstance(node, ast.Assign | ast.Expr | ast.For) for node in statements[:start][-1:])
        steps = "\n".join(filter(None, (_text(statements[first:start], case.code), f"actual = {told.actual}")))
        body = [_text(statements[:first], case.code), "with trigger():", textwrap.indent(steps, _INDENT)]
        body += [f"compare(actual, right={told.right}, wrong={told.wrong})", after]
    elif isinstance(case.symptom, WrongValue):
        body = ["import contextlib\nimport io\nimport re\n", before, "printed = io.StringIO()"]
        body += ["with trigger(), contextlib.redirect_stdout(printed):", textwrap.indent(inside, _INDENT)]
        body += [f"is_as_reported = re.search({_literal(_pattern(case.wrong))}, printed.getvalue()) is not None"]
        body += ["compare(is_as_reported, right=False, wrong=True)"]
    else:
        body = [before, "with trigger():", textwrap.indent(inside, _INDENT), after]
    kind = type(case.symptom).__name__
    fields = [
        f"inside={_literal(value)}" if name == "inside" else _literal(value)
        for name, value in case.symptom._asdict().items()
    ]
    arguments = [
        _literal(case.report),
        f"needs={_literal(case.needs[0] if len(case.needs) == 1 else list(case.needs))}",
    ]
    arguments += [
        f"symptom={kind}({', '.join(fields)})",
        *([f"reporter={_literal(case.reporter)}"] if case.reporter else []),
    ]
    arguments += ["fresh=True"] if isinstance(statements[start], ast.Import | ast.ImportFrom) else []
    names = [kind, "case", *(["compare"] if kind == "WrongValue" else []), "trigger"]
    title = re.sub(r'["\\]', "", one_line(case.title))[:110].rstrip(" .")
    header = "".join(f"{_INDENT}{argument},\n" for argument in arguments)
    function = f"def test_{case.name}():\n" + textwrap.indent("\n".join(filter(None, body)), _INDENT)
    text = f'"""{title}."""\n\nfrom repro import {", ".join(names)}\n\n\n@case(\n{header})\n{function}\n'
    # The harness imports this file on the host.
    assert [type(node) for node in ast.parse(text).body] == [ast.Expr, ast.ImportFrom, ast.FunctionDef]
    return text


def _flattened(body: Sequence[ast.stmt], code: str) -> Iterator[ast.stmt]:
    """A main guard, and a function that is only there to be called once, give way to their bodies."""
    plain = {
        f"{node.name}()": node
        for node in body
        if isinstance(node, ast.FunctionDef)
        and not (node.args.args or node.decorator_list)
        and len(re.findall(rf"\b{node.name}\b", code)) == 2
        and not any(isinstance(inner, ast.Return | ast.Yield | ast.Global) for inner in ast.walk(node))
    }
    unguarded = [inner for node in body for inner in _unguarded(node)]
    called = [plain[text] for node in unguarded if (text := ast.unparse(node)) in plain]
    for node in unguarded:
        if node not in called:
            yield from plain[ast.unparse(node)].body if ast.unparse(node) in plain else [node]


def _unguarded(node: ast.stmt) -> list[ast.stmt]:
    return node.body if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'" else [node]


def _trigger(statements: Sequence[ast.stmt], lines: Sequence[int]) -> tuple[int, int]:
    """The statement that failed, or else all that follows the imports."""
    for line in lines:
        for place, node in enumerate(statements):
            if node.lineno <= line <= (node.end_lineno or line):
                return place, place + 1
    start = next((place for place, node in enumerate(statements) if not isinstance(node, _DEFINITIONS)), 0)
    return start, len(statements)


def _text(statements: Sequence[ast.stmt], code: str) -> str:
    parts = []
    for node, following in zip(statements, [*statements[1:], None], strict=False):
        for inner in ast.walk(node):
            if isinstance(inner, ast.Global):
                raise UsageError(
                    "A case's code stands in a function, so it cannot use `global`. Pass the value instead."
                )
        written = textwrap.dedent(ast.get_source_segment(code, node, padded=True) or "")
        ends_a_group = isinstance(node, _DEFINITIONS) and not isinstance(following, ast.Import | ast.ImportFrom)
        parts.append((written if _means_the_same(written, node) else ast.unparse(node)) + "\n" * ends_a_group)
    return "\n".join(parts)


def _means_the_same(written: str, node: ast.stmt) -> bool:
    """Once it is indented. A string of several lines does not, and a form feed would leave the function."""
    try:
        (block,) = ast.parse(f"if 1:\n{textwrap.indent(written, _INDENT)}").body
    except SyntaxError, ValueError:
        return False
    return (
        isinstance(block, ast.If)
        and list(map(ast.dump, block.body)) == [ast.dump(node)]
        and written.replace("\n", "").isprintable()
    )


def _pattern(lines: Lines) -> str:
    words = [re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", word) for line in lines for word in line.split()]
    return r"\s+".join(words).replace(ANY, ".*").replace(r"\[", r"\[\s*").replace(r"\]", r"\s*\]")


def _literal(value: object) -> str:
    if isinstance(value, str) and "\\" in value and re.fullmatch(r"[ !#-~]*[ !#-\[\]-~]", value):
        return f'r"{value}"'
    return "None" if value is None else json.dumps(value)
