"""What Python files import, read from their text."""

import ast
import posixpath
import warnings
from collections.abc import Iterable, Mapping
from functools import cache


@cache
def syntax_tree(content: bytes) -> ast.Module:
    """Empty for a file that does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(content)
    except SyntaxError, ValueError, RecursionError:
        return ast.Module([], [])


def last_name(node: ast.AST) -> str:
    """`b` of `b` and of `a.b`. Empty for anything else."""
    return str(getattr(node, "attr", getattr(node, "id", "")))


def imports_of(contents: Iterable[bytes]) -> set[str]:
    """With dots. Those inside functions count, since optional packages are imported there."""
    return {name for content in contents for node in ast.walk(syntax_tree(content)) for name in _imported(node)}


def loaded_with(starts: Iterable[str], files: Mapping[str, bytes]) -> tuple[list[str], set[str]]:
    """The files that are sure to be imported with these, and the top-level modules that they need from elsewhere."""
    loaded, outside = list(starts), set[str]()
    for file in loaded:
        folder = posixpath.dirname(file)
        for name in (name for node in syntax_tree(files[file]).body for name in _imported(node, folder)):
            parts = name.split(".")
            # pytest puts a test's own folder on the path.
            roots = ["", *([] if f"{folder}/__init__.py" in files else [folder])]
            places = [posixpath.join(root, *parts[:length]) for root in roots for length in range(1, len(parts) + 1)]
            found = [one for place in places for one in (f"{place}.py", f"{place}/__init__.py") if one in files]
            loaded += [one for one in found if one not in loaded]
            outside.update([] if found else parts[:1])
    return loaded, outside - {name.partition("/")[0] for name in files if name.endswith(".py")}


def _imported(node: ast.AST, folder: str | None = None) -> list[str]:
    """Relative imports count if the file's folder is given."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if not isinstance(node, ast.ImportFrom) or (node.level and not folder):
        return []
    package = (folder or "").split("/")
    module = ".".join(filter(None, [*(package[: len(package) + 1 - node.level] if node.level else []), node.module]))
    return [module, *(f"{module}.{alias.name}" for alias in node.names)] if module else []
