"""Files that are known by name, version and hash, and the choice among a release's files."""

from functools import cache

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet
lazy from packaging import tags

SNAPSHOT = "snapshot.zip"
"""Our own archive of files that go on the import path as they are."""
PROJECT = "project.zip"
"""Our own archive of a checkout that has to be built."""


class Artifact(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A wheel, an sdist, a conda package, or our own archive of a source."""

    name: str
    version: str
    file: str
    sha256: str
    requires_python: str = ""
    build: bool = False
    """It is made into a wheel first. An sdist without this gives its Python files, and nothing of it runs."""
    editable: bool = False
    """Its packages get the project's files that the wheel leaves out, as in the install that its tests assume."""

    @property
    def module(self) -> str:
        return module_name(self.name)

    @property
    def is_wheel(self) -> bool:
        return self.file.endswith(".whl")


class Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    version: str
    date: str
    files: tuple[Artifact, ...]
    yanked: bool = False

    @property
    def has_linux_wheels(self) -> bool:
        return any("manylinux" in file.file for file in self.files)

    def file_for(self, python: str) -> Artifact | None:
        """A wheel if there is one. Where other Pythons have compiled wheels, the sdist is not worth compiling."""
        usable = [file for file in self.files if admits_python(file.requires_python, python)]
        ranked = [(_wheel_rank(file.file, python), file) for file in usable if file.is_wheel]
        if wheels := [(rank, file) for rank, file in ranked if rank is not None]:
            return min(wheels, key=lambda pair: pair[0])[1]
        return None if self.has_linux_wheels else next((file for file in usable if not file.is_wheel), None)


def module_name(distribution: str) -> str:
    return distribution.replace("-", "_")


@cache
def admits_python(requires_python: str, python: str) -> bool:
    try:
        specifier = SpecifierSet(requires_python)
    except InvalidSpecifier:
        return True
    # Authors who write "<=3.10" mean all of 3.10.
    return specifier.contains(f"{python}.99") or (specifier.contains(python) and "!=" not in requires_python)


@cache
def _wheel_rank(file: str, python: str) -> int | None:
    interpreters, abis, platforms = (part.split(".") for part in file.removesuffix(".whl").split("-")[-3:])
    ranks = _tag_ranks(python)
    offered = (f"{one}-{abi}-{system}" for one in interpreters for abi in abis for system in platforms)
    return min((ranks[tag] for tag in offered if tag in ranks), default=None)


@cache
def _tag_ranks(python: str) -> dict[str, int]:

    version = tuple(int(part) for part in python.split("."))
    interpreter = "cp" + python.replace(".", "")
    names = [f"manylinux_2_{minor}" for minor in range(28, 4, -1)] + ["manylinux2014", "manylinux2010", "manylinux1"]
    # The last is the tag of a wheel that we built.
    platforms = [f"{name}_x86_64" for name in [*names, "linux"]]
    abi = interpreter + ("m" if version < (3, 8) else "")
    ordered = [*tags.cpython_tags(version, [abi], platforms), *tags.compatible_tags(version, interpreter, platforms)]
    return {str(tag): rank for rank, tag in enumerate(ordered)}
