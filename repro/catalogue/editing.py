"""Changes matrix.toml, and keeps its comments and layout."""

from collections.abc import Collection
from pathlib import Path

import tomlkit
from packaging.version import Version

from repro.support import files


def add_releases(root: Path, subject: str, versions: Collection[str], key: str = "releases") -> None:
    """The catalogue and the subject are made if they are not there."""
    path = root / "matrix" / "matrix.toml"
    before = files.read_text(path) if path.exists() else f"schema = {files.SCHEMA}\n"
    document = tomlkit.parse(before)
    subjects = document.setdefault("subjects", tomlkit.table(is_super_table=True))
    listed = subjects.setdefault(subject, tomlkit.table()).setdefault(key, tomlkit.array())
    for version in sorted(versions, key=Version):
        if Version(version) not in map(Version, listed):
            listed.insert(sum(Version(other) < Version(version) for other in listed), version)
    if (after := tomlkit.dumps(document)) != before or not path.exists():
        files.write(path, after)
