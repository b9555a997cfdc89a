"""A subject that is no release: a commit, a working tree, or a release with a patch."""

from dataclasses import dataclass

from repro.envs.artifacts import Artifact
from repro.results import Subject


@dataclass(frozen=True, eq=False)
class Source:
    subject: Subject
    artifact: Artifact
    files: frozenset[str]
    date: str
    release: str | None = None
    """The release that it was made from, if it was."""

    def has_module(self, module: str) -> bool:
        path = module.replace(".", "/")
        return f"{path}.py" in self.files or any(name.startswith(f"{path}/") for name in self.files)
