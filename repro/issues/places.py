"""Tells from a path on the reporter's machine which package and module a frame is in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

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

    @property
    def modules(self) -> set[str]:
        parts = self.file.removesuffix(".py").removesuffix("/__init__").split("/")
        return {".".join(parts), ".".join([parts[0].removesuffix(_CORE), *parts[1:]])}


class Packages:
    def __init__(self, names: Iterable[str]) -> None:
        self._owners = {module_name(name) + suffix: name for name in names for suffix in ("", _CORE)}

    def place_of(self, pasted: str) -> Place:
        path = _EATEN_INIT.sub("/__init__.py", re.sub(r"[\\/]+", "/", pasted))
        if root := _INSTALLED.match(path):
            file = path[root.end() :]
            return Place(file, self._owners.get(file.partition("/")[0].removesuffix(".py")), is_certain=True)
        standard = _STANDARD_LIBRARY.match(path)
        parts = path[standard.end() if standard else 0 :].split("/")
        for start in reversed(range(len(parts) - 1)):
            if package := self._owners.get(parts[start]):
                is_clone = start > 0 and module_name(package) in module_name(parts[start - 1].lower())
                return Place("/".join(parts[start:]), package, is_clone)
        return Place("/".join(parts))
