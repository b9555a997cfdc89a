"""The names that a library's modules offer, and those under which it imports them, read from its files."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from repro.sources.imports import syntax_tree


def module_of(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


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


def homes_of(name: str, files: Mapping[str, bytes]) -> Iterable[str]:
    """The modules from which it can be imported, the outermost first."""
    word = re.escape(name).encode()
    defining = re.compile(rb"(?m)^(class|def) %s\b" % word)
    modules = {file: module_of(file) for file in files}
    homes = [modules[file] for file, content in files.items() if defining.search(content)]
    exporting = re.compile(rb"(?m)^from [\w.]+ import (\([^)]*|.*)\b%s\b" % word)
    homes += [
        modules[file]
        for file, content in files.items()
        if homes and file.endswith("/__init__.py") and exporting.search(content)
    ]
    homes += [module.removesuffix(f".{name}") for module in modules.values() if module.endswith(f".{name}")]
    return sorted(homes, key=lambda module: (module.count("."), module))


def customary_module(name: str, files: Mapping[str, bytes]) -> str | None:
    """The one of its own modules that its code and its docstrings most often import under that name."""
    word, modules = re.escape(name).encode(), set(map(module_of, files))
    renamed = re.compile(rb"(?:from ([\w.]+) )?import ([\w.]+) as %s\b" % word)
    texts = (content for content in files.values() if b" as " + word in content)
    found = (b".".join(filter(None, parts)).decode() for content in texts for parts in renamed.findall(content))
    return next((module for module, _ in Counter(found).most_common() if module in modules), None)
