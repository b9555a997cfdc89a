"""Finds the library in a source tree that is not built."""

import re
from collections.abc import Collection

_NOT_THE_LIBRARY = re.compile(
    r"tests?|testing|docs?|examples?|benchmarks?|scripts|tools|build|setup|conftest|noxfile|versioneer|ez_setup"
    r"|(site|user)customize|test_.*"
)
_SOURCE_ROOTS = ("src/", "lib/", "python/", "")


def is_library_name(name: str) -> bool:
    """False for the top-level names that a project has besides its library."""
    return not _NOT_THE_LIBRARY.fullmatch(name)


def library_layout(names: Collection[str]) -> tuple[str, set[str]]:
    """The folder that belongs on the path, and the library's top-level names in it."""
    found: dict[tuple[bool, str], list[re.Match[str]]] = {}
    for is_namespace, form in enumerate((r"(\w+)(/__init__)?\.py", r"(\w+)(/\w+/__init__)\.py")):
        for root in _SOURCE_ROOTS:
            matches = filter(None, map(re.compile(re.escape(root) + form).fullmatch, names))
            found[bool(is_namespace), root] = [m for m in matches if m[1].isidentifier() and is_library_name(m[1])]
    # A package anywhere is a better sign than a namespace, and that than a loose module.
    best = max(found, key=lambda key: (any(match[2] for match in found[key]), bool(found[key])))
    return best[1], {match[1] for match in found[best]}


def under(root: str, top_levels: Collection[str], name: str) -> str | None:
    """The file's name on the import path, or None if it is not part of the library."""
    relative = name.removeprefix(root)
    belongs = name.startswith(root) and relative.partition("/")[0].removesuffix(".py") in top_levels
    return relative if belongs and not name.endswith(".pyc") else None
