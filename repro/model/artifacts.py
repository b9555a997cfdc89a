"""Files that are known by name, version and hash, and the choice among a release's files."""

from functools import cache

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet


class Artifact(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A wheel, an sdist, a conda package, or our own snapshot of a source."""

    name: str
    version: str
    file: str
    sha256: str
    requires_python: str = ""

    @property
    def module(self) -> str:
        return module_name(self.name)


class Release(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: str
    date: str
    files: tuple[Artifact, ...]

    def file_for(self, python: str) -> Artifact | None:
        """The file to lay on this Python. None if there is none that works without a compiler."""
        usable = [file for file in self.files if _admits(file.requires_python, python)]
        ranked = [(_wheel_rank(file.file, python), file) for file in usable if file.file.endswith(".whl")]
        if wheels := [(rank, file) for rank, file in ranked if rank is not None]:
            return min(wheels, key=lambda pair: pair[0])[1]
        if any(file.file.endswith(".whl") and not file.file.endswith("-any.whl") for file in self.files):
            return None
        return next((file for file in usable if not file.file.endswith(".whl")), None)


def module_name(distribution: str) -> str:
    return distribution.replace("-", "_")


@cache
def _admits(requires_python: str, python: str) -> bool:
    try:
        return SpecifierSet(requires_python).contains(f"{python}.99")
    except InvalidSpecifier:
        return True


def _wheel_rank(file: str, python: str) -> int | None:
    interpreters, abis, platforms = (part.split(".") for part in file.removesuffix(".whl").split("-")[-3:])
    ranks = _tag_ranks(python)
    offered = (f"{one}-{abi}-{system}" for one in interpreters for abi in abis for system in platforms)
    return min((ranks[tag] for tag in offered if tag in ranks), default=None)


@cache
def _tag_ranks(python: str) -> dict[str, int]:
    from packaging import tags

    version = tuple(int(part) for part in python.split("."))
    interpreter = "cp" + python.replace(".", "")
    names = [f"manylinux_2_{minor}" for minor in range(28, 4, -1)] + ["manylinux2014", "manylinux2010", "manylinux1"]
    platforms = [f"{name}_x86_64" for name in names]
    abi = interpreter + ("m" if version < (3, 8) else "")
    ordered = [*tags.cpython_tags(version, [abi], platforms), *tags.compatible_tags(version, interpreter, platforms)]
    return {str(tag): rank for rank, tag in enumerate(ordered)}
