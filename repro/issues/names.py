"""The names that a piece of code uses without defining them, and the imports that would supply them."""

import ast
import builtins
import re
import string
import symtable
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from repro.catalogue.matrix import Matrix
from repro.issues.exports import customary_module, exported_by, homes_of, module_of
from repro.sources.imports import syntax_tree
from repro.support.standard_library import STANDARD_MODULES

_GIVEN = {*dir(builtins), "__file__", "__annotations__", "__conditional_annotations__"}
# Reporters use these for variables more often than for the modules.
_ALSO_VARIABLES = (
    "array",
    "code",
    "cmd",
    "grp",
    "parser",
    "queue",
    "select",
    "signal",
    "site",
    "test",
    "token",
    "types",
)
_FROM_THE_STANDARD_LIBRARY = {
    "collections": ("OrderedDict", "defaultdict", "deque"),
    "copy": ("deepcopy",),
    "functools": ("partial",),
    "pathlib": ("Path",),
    "pprint": ("pprint",),
}


@cache
def defined_and_missing(code: str) -> tuple[frozenset[str], frozenset[str]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [symtable.symtable(code, "issue", "exec")]
    except SyntaxError, RecursionError:
        return frozenset(), frozenset()
    defined, used = set(), set()
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if (table is tables[0] or symbol.is_global()) and not symbol.is_comp_iter():
                defined.update([symbol.get_name()] if symbol.is_assigned() or symbol.is_imported() else [])
                used.update([symbol.get_name()] if symbol.is_referenced() else [])
    return frozenset(defined), frozenset(used - defined - _GIVEN)


def _used_too_early(code: str) -> set[str]:
    """The names that a plain statement uses before a later one defines them."""
    defined, early = set[str](), set[str]()
    for node in syntax_tree(code.encode()).body:
        own, missing = defined_and_missing(ast.unparse(node))
        early |= missing - defined if isinstance(node, ast.Assign | ast.Expr) else set()
        defined |= own
    return early & defined


def starred(code: str) -> list[str]:
    """The modules of which it imports every name."""
    return re.findall(r"from +([\w.]+) +import +\*", code)


class Importer:
    def __init__(
        self,
        matrix: Matrix,
        text: str,
        packages: Sequence[str],
        needed: Sequence[str],
        sources: Callable[[str], Mapping[str, bytes]],
    ):
        """The report is about `packages`, which build on `needed`. `sources` gives the Python files of one."""
        self._searched = list(dict.fromkeys([*packages, *needed]))
        self._matrix, self._text, self._packages, self._sources = matrix, text, packages, cache(sources)
        self._exports = cache(self._exported_by)

    def imports_for(self, names: Sequence[str], code: str) -> dict[str, str | None]:
        """A name that has no sure home is looked for beside the others."""
        found = {name: self._import_of(name, code) for name in names}
        homes = re.findall(r"(?m)^from ([\w.]+) import", "\n".join(filter(None, found.values())))
        homes += [] if all(found.values()) else self._alphabets()
        return {
            name: line or next((f"from {home} import {name}" for home in homes if name in self._exports(home)), None)
            for name, line in found.items()
        }

    def offers(self, name: str) -> bool:
        return name in self._exports(self._matrix.modules_of(self._packages[0])[0])

    def _import_of(self, name: str, code: str) -> str | None:
        aliased = [package for package, rule in self._matrix.rules.items() if name in rule.imported_as]
        is_a_module = self._matrix.package_of(name) is not None or name.replace("_", "-") in self._packages
        # `gym` is gymnasium, unless the report is more about gym.
        for package in self._packages if is_a_module else aliased:
            if name in self._matrix.modules_of(package):
                break
            if package in aliased:
                return f"import {self._matrix.rules[package].imported_as[name]} as {name}"
        is_used_as_one = re.search(rf"\b{re.escape(name)}\.\w", code)
        if is_used_as_one and (is_a_module or (name in STANDARD_MODULES and name not in _ALSO_VARIABLES)):
            return f"import {self._deepest_module(name, code)}"
        library = self._matrix.modules_of(self._packages[0])[0]
        offered, attributes = self._exports(library), set(re.findall(rf"(?<![\w.]){re.escape(name)}\.(\w+)", code))
        if name in offered and not (attributes and name.islower()):
            return f"from {library} import {name}"
        # A short name for the library.
        if attributes and attributes <= offered and name[0] == library[0] and set(name) <= set(library):
            return f"import {library} as {name}"
        if attributes and (customary := customary_module(name, self._sources(self._packages[0]))):
            return f"import {customary} as {name}"
        if attributes and attributes <= self._exports(f"{library}.{name}"):
            return f"from {library} import {name}"
        # The initials of the library and of one of its modules.
        parts = (file[:-3].replace("/", ".") for file in self._sources(self._packages[0]) if file.count("/") == 1)
        for module in parts if attributes and len(name) == 2 else ():
            if "".join(part[0] for part in module.split(".")) == name and attributes <= self._exports(module):
                return f"import {module} as {name}"
        homes = [module for module, names in _FROM_THE_STANDARD_LIBRARY.items() if name in names]
        # The message of an error often has the module's whole name.
        homes += re.findall(rf"module '([\w.]+)\.{re.escape(name)}'", self._text)
        # A package has a module or a function for most short words, such as `env` and `model`.
        if (
            not homes
            and (name[0].isupper() or "_" in name or name.endswith("s") or f"{name}(" in code)
            and len(name) > 1
        ):
            homes += (home for package in self._searched for home in homes_of(name, self._sources(package)))
        return f"from {homes[0]} import {name}" if homes else None

    def missing_in(self, code: str) -> list[str]:
        """None, if a star may bring any name."""
        offered = [self._exports(module) for module in starred(code)]
        missing = defined_and_missing(code)[1] | _used_too_early(code)
        return sorted(missing.difference(*offered)) if all(offered) else []

    def _deepest_module(self, name: str, code: str) -> str:
        """A library may not load its own parts. But that may be the very fault."""
        if name not in self._matrix.modules_of(self._packages[0]) or f"module '{name}" in self._text:
            return name
        files = self._sources(self._packages[0])
        paths = (found.replace(".", "/") for found in re.findall(rf"(?<![\w.])({name}(?:\.\w+)+)\.\w", code))
        inner = (path for path in paths if f"{path}.py" in files or f"{path}/__init__.py" in files)
        return next(inner, name).replace("/", ".")

    def _exported_by(self, module: str) -> set[str]:
        return exported_by(module, self._sources(self._packages[0]))

    def _alphabets(self) -> list[str]:
        """The library's modules that have a symbol ready for each letter."""
        library, files = self._matrix.modules_of(self._packages[0])[0], self._sources(self._packages[0])
        inner = (
            module_of(file)
            for file, content in files.items()
            if re.fullmatch(rf"{library}/\w+\.py", file) and re.search(rb"(?m)^[\w, ]*\bz\b[\w, ]*=", content)
        )
        return [module for module in inner if self._exports(module) >= set(string.ascii_lowercase)]
