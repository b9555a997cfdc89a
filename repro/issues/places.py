"""Tells from a path on the reporter's machine which package and module a frame is in."""

import re
from typing import NamedTuple

from packaging.utils import canonicalize_name

from repro.catalogue.matrix import Matrix
from repro.model.artifacts import module_name

_INSTALLED = re.compile(r".*(?:^|/)(?:site|dist)-packages/(?:[^/]*\.egg/)?")
_STANDARD_LIBRARY = re.compile(r".*/lib(?:64)?/python\d[.\d]*/|[A-Za-z]:.*/[Ll]ib/")
# Markdown takes these underscores for emphasis, and the backslash of a Windows path for their escape.
_EATEN_INIT = re.compile(r"(?:/\**init\**|/?_init_)\.py$")
# Some releases move their code to `<module>_core` and leave a shim, so that its modules keep their names.
_CORE = "_core"


class Place(NamedTuple):
    file: str
    """The path below the folder that was on `sys.path`."""
    package: str | None = None
    is_certain: bool = False
    """False if the path may be a script in a folder that the reporter named after the package."""
    is_a_guess: bool = False
    """The package is only named after the module, and may be another."""

    @property
    def modules(self) -> set[str]:
        parts = self.file.removesuffix(".py").removesuffix("/__init__").split("/")
        return {".".join(parts), ".".join([parts[0].removesuffix(_CORE), *parts[1:]])}


class Packages:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._subjects = {module_name(name) + suffix: name for name in matrix.subjects for suffix in ("", _CORE)}

    def place_of(self, pasted: str) -> Place:
        path = _EATEN_INIT.sub("/__init__.py", re.sub(r"[\\/]+", "/", pasted))
        if root := _INSTALLED.match(path):
            file = path[root.end() :]
            top = file.partition("/")[0].removesuffix(".py")
            known = self._subjects.get(top) or self._matrix.package_of(top)
            guess = canonicalize_name(top) if re.fullmatch(r"[A-Za-z]\w*", top, re.ASCII) else None
            return Place(file, known or guess, is_certain=True, is_a_guess=not known)
        standard = _STANDARD_LIBRARY.match(path)
        parts = path[standard.end() if standard else 0 :].split("/")
        for start in reversed(range(len(parts) - 1)):
            module = parts[start]
            is_clone = (
                start > 0 and module.isascii() and module.isidentifier() and _is_named_after(module, parts[start - 1])
            )
            if package := self._subjects.get(module):
                return Place("/".join(parts[start:]), package, is_clone)
            if is_clone and not standard:
                return Place("/".join(parts[start:]), canonicalize_name(module), is_a_guess=True)
        return Place("/".join(parts))


def _is_named_after(module: str, folder: str) -> bool:
    return module.removesuffix(_CORE).replace("_", "") in re.sub("[-_]", "", folder.lower()) and len(module) > 2
