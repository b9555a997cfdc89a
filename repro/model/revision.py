"""A revision: one state of the library under test."""

from dataclasses import dataclass
from typing import Self

from repro.model.artifacts import Release
from repro.model.results import Subject


@dataclass(frozen=True, eq=False)
class Revision:
    subject: Subject
    offer: Release
    """Its date and its files. It has none if a stack brings it."""
    release: str | None = None
    """The release that it is, or was made from."""
    paths: frozenset[str] | None = None
    """Of a checkout or a patched release, the names of its files."""
    imports: frozenset[str] = frozenset()
    """Of a checkout that declares nothing, the top-level modules that it imports."""

    @classmethod
    def of_release(cls, name: str, release: Release) -> Self:
        return cls(Subject("release", name, release.version), release, release.version)

    @classmethod
    def of_version(cls, name: str, version: str) -> Self:
        """Of Python itself, or of a package that stacks bring."""
        return cls.of_release(name, Release(version, "", ()))

    @property
    def name(self) -> str:
        return self.subject.name

    @property
    def date(self) -> str:
        return self.offer.date

    def lacks_module(self, module: str) -> bool:
        path = "/" + module.replace(".", "/")
        return self.paths is not None and not any(
            f"/{name}".endswith(f"{path}.py") or f"{path}/" in f"/{name}" for name in self.paths
        )
