"""The calls that start code which only defines its functions or tests."""

import ast
import re
from collections.abc import Iterator

from repro.sources.imports import syntax_tree

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_RUNS_UNITTEST = re.compile(r"(?m)^( *)unittest\.main\(.*\)")


def with_calls(code: str) -> tuple[str, list[str]]:
    """The code, and each edit in words."""
    body = syntax_tree(code.encode()).body
    used = {node.id for statement in body for node in ast.walk(statement) if isinstance(node, ast.Name)}
    calls = [call for node in body if getattr(node, "name", None) not in used for call in _calls_of(node)]
    if calls and (found := _RUNS_UNITTEST.search(code)):
        # It would catch the exception, and only print it.
        code = _RUNS_UNITTEST.sub(r"\1pass", code)
        return "\n".join([code, *calls, ""]), [f"replaced `{found[0].strip()}` with `{'; '.join(calls)}`"]
    has_tests = any(re.match(r"(?i)test", getattr(node, "name", "")) or _is_a_test_case(node) for node in body)
    if calls and all(isinstance(node, DEFINITIONS) or (has_tests and isinstance(node, ast.Assign)) for node in body):
        return "\n".join([code, *calls, ""]), [f"added the call `{call}`" for call in calls]
    return code, []


def _calls_of(node: ast.stmt) -> Iterator[str]:
    """Of a function that takes nothing, or just what pytest's `parametrize` lists; and of the tests in a class."""
    match node:
        case ast.FunctionDef(name, ast.arguments(args=[]), decorator_list=[]):
            yield f"{name}()"
        case ast.FunctionDef(
            name,
            arguments,
            decorator_list=[ast.Call(ast.Attribute(attr="parametrize"), [ast.Constant(str(names)), values])],
        ) if re.findall(r"\w+", names) == [one.arg for one in arguments.args]:
            yield f"for {names} in {ast.unparse(values)}: {name}({names})"
        case ast.ClassDef(name) if _is_a_test_case(node):
            yield f"unittest.defaultTestLoader.loadTestsFromTestCase({name}).debug()"


def _is_a_test_case(node: ast.stmt) -> bool:
    return isinstance(node, ast.ClassDef) and any(ast.unparse(base).endswith("TestCase") for base in node.bases)
