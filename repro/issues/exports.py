"""The names that a library's modules offer, read from its files."""

import ast
from collections.abc import Mapping

from repro.sources.imports import syntax_tree


def exported_by(module: str, files: Mapping[str, bytes], entered: frozenset[str] = frozenset()) -> set[str]:
    """What it defines or imports from elsewhere, also with a star. Empty if it is not among the files."""
    path = module.replace(".", "/")
    is_a_package = f"{path}/__init__.py" in files
    source, names = files.get(f"{path}/__init__.py" if is_a_package else f"{path}.py", b""), set[str]()
    for node in syntax_tree(source).body if module not in entered else []:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign):
            names |= {one.id for target in node.targets for one in ast.walk(target) if isinstance(one, ast.Name)}
        elif isinstance(node, ast.ImportFrom) and node.names[0].name != "*":
            names |= {one.asname or one.name for one in node.names}
        elif isinstance(node, ast.ImportFrom):
            parts = module.split(".")
            home = parts[: len(parts) + is_a_package - node.level] if node.level else []
            names |= exported_by(".".join([*home, *filter(None, [node.module])]), files, entered | {module})
    return names
