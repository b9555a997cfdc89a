"""A subject that is no release: a commit, a working tree, or a release with a patch."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from repro.model.artifacts import Artifact
from repro.model.results import Subject
from repro.packages import archives
from repro.packages.cache import Cache

_IMPORT = re.compile(rb"^(?:import|from) ([A-Za-z_]\w*)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Source:
    subject: Subject
    artifact: Artifact
    files: frozenset[str]
    imports: frozenset[str]
    """The top-level modules that its files import."""
    date: str
    release: str | None = None
    """The release that it was made from, if it was."""

    def has_module(self, module: str) -> bool:
        path = module.replace(".", "/")
        return f"{path}.py" in self.files or any(name.startswith(f"{path}/") for name in self.files)


def make_source(
    cache: Cache,
    kind: Literal["release", "commit", "tree", "patch"],
    name: str,
    contents: Mapping[str, bytes],
    date: str,
    known_id: str = "",
    release: str | None = None,
) -> Source:
    """Copy the files into the cache, so that later edits cannot change a run. The default id is their hash."""
    # The library may ask for its own version, and nothing builds its metadata.
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {release or 0}\n".encode()
    has_metadata = any(re.match(r"[^/]+\.(dist|egg)-info/", file) for file in contents)
    stored = {**contents} | ({} if has_metadata else {f"{name.replace('-', '_')}-0.dist-info/METADATA": metadata})
    snapshot = archives.snapshot(cache, name, stored)
    subject = Subject(kind, name, known_id or snapshot.version)
    version = f"{release}+{subject.id}" if kind == "patch" else subject.id
    code = (content for file, content in contents.items() if file.endswith(".py"))
    imports = frozenset(module.decode() for content in code for module in _IMPORT.findall(content))
    artifact = Artifact(name, version, snapshot.file, snapshot.sha256)
    return Source(subject, artifact, frozenset(contents), imports, date, release)
