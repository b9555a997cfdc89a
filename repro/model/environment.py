"""An environment: an interpreter, the subject, and every other package."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from repro.model.artifacts import Artifact
from repro.model.judgement import Judgement
from repro.model.results import Subject
from repro.model.stack import Stack


@dataclass(frozen=True, eq=False)
class Environment:
    stack: Stack
    subject: Subject
    release: str | None = None
    """The release that the subject is, or was made from."""
    library: Artifact | None = None
    """The subject's file, unless the stack brings it."""
    companions: tuple[Artifact, ...] = ()
    """Under test beside the subject: the other axes, and what the matrix lays with it."""
    dependencies: tuple[Artifact, ...] = ()
    axes: Mapping[str, str] = field(default_factory=dict)
    """The packages, besides the subject, that differ between the reproduction's cells. They are part of the id."""
    hides: tuple[str, ...] = ()
    asked_for: tuple[str, ...] = ()
    """The packages that the subject or the user names. Their versions are shown with an answer."""
    refusal: Judgement | None = None
    """The verdict of its cells, if it cannot be put together."""

    @property
    def tested(self) -> tuple[Artifact, ...]:
        return (self.library, *self.companions) if self.library else self.companions

    @property
    def layers(self) -> tuple[Artifact, ...]:
        """What is laid over the stack. Where two have one file, the last wins."""
        return (*self.dependencies, *reversed(self.tested))

    @cached_property
    def versions(self) -> dict[str, str]:
        laid = {layer.name: layer.version for layer in self.layers}
        present = self.stack.versions | laid | {self.subject.name: self.subject.id}
        return {name: version for name, version in present.items() if name not in self.hides}

    def position(self, axes: Sequence[str]) -> tuple[str | None, ...]:
        """Its version on each axis."""
        return tuple(self.stack.python if axis == "python" else self.versions.get(axis) for axis in axes)

    def is_level_with(self, other: Environment, axes: Sequence[str]) -> bool:
        return self.position(axes) == other.position(axes)

    @property
    def label(self) -> str:
        # Twelve digits tell the commits and hashes of one run apart.
        version = self.subject.id if self.subject.kind == "release" else self.subject.id[:12]
        return "-".join([self.stack.name, self.subject.name, version, *(f"{k}-{v}" for k, v in self.axes.items())])
