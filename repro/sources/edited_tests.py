"""What a change does to a project's tests, and which names it adds to the library."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from repro.judging.tests import AddedNames
from repro.sources.imports import syntax_tree

Files = Mapping[str, bytes]
_TEST_FILE = re.compile(r"(.*/)?(test_\w+|\w+_test|tests)\.py")
_NOT_TESTS = re.compile(r"(docs?|examples?|tutorials?|benchmarks?|scripts)/.*")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def test_files(files: Files) -> list[str]:
    return [
        name
        for name in sorted(files)
        if _TEST_FILE.fullmatch(name) and not _NOT_TESTS.fullmatch(name) and _tests(files[name])
    ]


def edited_in(name: str, helpers: Iterable[str], head: Files, base: Files) -> list[str]:
    """The file's tests that the base lacks or has in another form, with what they use there and in the helpers."""
    files = dict.fromkeys([name, *helpers])
    changed = {word for file in files for word in _edited_names(head[file], base.get(file, b""))}
    if not changed and head[name] == base.get(name):
        return []
    definitions = [(_bound(node), _used(node)) for file in files for node in _helpers(head[file])]
    while more := {word for bound, used in definitions if used & changed for word in bound} - changed:
        changed |= more
    before = {test: ast.dump(node) for test, node in _tests(base.get(name, b"")).items()}
    return [
        f"{name}::{test}"
        for test, node in _tests(head[name]).items()
        if before.get(test) != ast.dump(node) or _used(node) & changed
    ]


def added_names(base: Files, head: Files) -> AddedNames:
    """Of the library's files on both sides."""
    changed = [name for name in head if name.endswith(".py") and head[name] != base.get(name)]
    to_a_file = {word for name in changed for word in _defined(name, head[name]) - _defined(name, base.get(name))}
    spelt = {
        word.decode()
        for name, content in base.items()
        if name.endswith(".py")
        for word in set(re.findall(rb"\w+", content))
    }
    return AddedNames(frozenset(to_a_file), frozenset(to_a_file - spelt))


def _tests(content: bytes) -> dict[str, ast.stmt]:
    found: dict[str, ast.stmt] = {}
    for node in syntax_tree(content).body:
        if isinstance(node, ast.ClassDef):
            found |= {
                f"{node.name}::{inner.name}": inner
                for inner in node.body
                if isinstance(inner, _Function) and _is_test(inner)
            }
        elif isinstance(node, _Function) and _is_test(node):
            found[node.name] = node
    return found


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, _Function) and node.name.startswith("test")


def _helpers(content: bytes) -> Iterator[ast.stmt]:
    """Its statements that are neither tests nor imports, with a class of tests taken apart."""
    for node in syntax_tree(content).body:
        parts = node.body if isinstance(node, ast.ClassDef) and any(map(_is_test, node.body)) else [node]
        yield from (part for part in parts if not _is_test(part) and not isinstance(part, ast.Import | ast.ImportFrom))


def _edited_names(content: bytes, before: bytes) -> set[str]:
    if content == before:
        return set()
    known = {ast.dump(node) for node in _helpers(before)}
    return {word for node in _helpers(content) if ast.dump(node) not in known for word in _bound(node)}


def _bound(node: ast.stmt) -> set[str]:
    if isinstance(node, _Function | ast.ClassDef):
        # unittest calls these for each test, which has no other way to name them than `self`.
        return {node.name, "self"} if re.match(r"set[Uu]p", node.name) else {node.name}
    stored = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)}
    # As in CASES.append(...).
    return stored or {
        inner.value.id
        for inner in ast.walk(node)
        if isinstance(inner, ast.Attribute)
        and isinstance(inner.value, ast.Name)
        and inner.attr in ("append", "extend", "update")
    }


def _used(node: ast.stmt) -> set[str]:
    """Its own variables are left out, since another file may have a constant of that name."""
    nodes = list(ast.walk(node))
    names = {str(getattr(one, "id", None) or getattr(one, "arg", None) or getattr(one, "attr", "")) for one in nodes}
    own = {one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)}
    return names - own if isinstance(node, _Function) else names


def _defined(name: str, content: bytes | None) -> set[str]:
    """Its name, what it defines or imports, its parameters and attributes, and names that it spells as text."""
    if content is None:
        return set()
    folder, file = posixpath.split(name)
    words = {posixpath.basename(folder) if file == "__init__.py" else file.removesuffix(".py")}
    for node in ast.walk(tree := syntax_tree(content)):
        if isinstance(node, _Function | ast.ClassDef):
            words.add(node.name)
        elif isinstance(node, ast.arg):
            words.add(node.arg)
        elif isinstance(node, ast.alias):
            words.add(node.asname or node.name)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            words.add(node.attr)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and re.fullmatch(r"[\w./:-]+", node.value):
            words.update(re.findall(r"[A-Za-z_]\w*", node.value))
    scopes: list[ast.Module | ast.ClassDef] = [
        tree,
        *(node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)),
    ]
    return words | {
        word
        for scope in scopes
        for node in scope.body
        if isinstance(node, ast.Assign | ast.AnnAssign)
        for word in _bound(node)
    }
