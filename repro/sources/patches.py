"""A release with a patch from `git diff` or `git format-patch`."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from repro.model.artifacts import SNAPSHOT, Artifact, Release
from repro.model.results import Subject
from repro.model.revision import Revision
from repro.packages import archives, unpack
from repro.packages.cache import Cache
from repro.packages.layout import is_library_name
from repro.sources.git import GitFailed, Repository
from repro.support import files
from repro.support.errors import UsageError

PATCH_LIMIT = 32 * 2**20
# Editors and mail programs pad lines. git would take the space for part of the name, and skip the file.
_PADDED_HEADER = re.compile(
    r"^(?:(?:diff --git|index|(?:rename|copy) (?:from|to)|(?:new|deleted) file mode|(?:old|new) mode) .*"
    r"|--- .*\n\+\+\+ .*(?=\n@@))",
    re.MULTILINE,
)
_NEEDS_A_BUILD = re.compile(
    r"(setup\.(py|cfg)|pyproject\.toml|MANIFEST\.in|requirements\.txt|.*\.(c|cc|cpp|h|pyx|pxd|rs))"
)


class Patched(NamedTuple):
    revision: Revision
    unbuilt: list[str]
    """Files of the patch that only take effect in a build."""


def patched(cache: Cache, release: Revision, file: Artifact, patch: Path) -> Patched:
    """`file` is the release's wheel, or an sdist that is not built."""
    # Reading as text turns CRLF into LF.
    text = files.read_text(patch, PATCH_LIMIT).rstrip("\n") + "\n"
    text = _PADDED_HEADER.sub(lambda found: re.sub(r"(?m) +(?=\t|$)", "", found[0]), text)
    archive = archives.fetch(cache, file)
    contents = dict(unpack.members(archive) if file.is_wheel else unpack.importable_files(archive))
    before = {
        name: content.replace(b"\r\n", b"\n") if name.endswith(".py") else content for name, content in contents.items()
    }
    paths = [
        path.split("/") for path in re.findall(r'^(?:(?:---|\+\+\+) |rename to )"?([^\t\n"]+)', text, re.MULTILINE)
    ]
    try:
        after = _applied(before, text, paths) if text.strip() else before
    except (GitFailed, ValueError) as error:
        cause = str(error).replace("error: ", "").replace(' (allow with "--allow-empty")', "")
        raise UsageError(
            f"{patch} does not apply to {file.name} {file.version}: {cause}. "
            "Make it with `git diff` against that release."
        ) from error
    if after == before:
        raise UsageError(
            f"{patch} changes nothing that {file.name} {file.version} installs. "
            "For a change to its build settings, use --source with a checkout."
        )
    draft = Artifact(file.name, file.version, file.file if file.is_wheel else SNAPSHOT, "", file.requires_python)
    stored = archives.store(cache, draft, archives.zipped(after))
    subject = Subject("patch", file.name, stored.sha256[:16])
    offer = Release(
        subject.id, release.date, (msgspec.structs.replace(stored, version=f"{file.version}+{subject.id}"),)
    )
    unbuilt = sorted({parts[-1] for parts in paths if _NEEDS_A_BUILD.fullmatch(parts[-1]) and "docs" not in parts})
    return Patched(Revision(subject, offer, release.release, frozenset(after)), unbuilt)


def _applied(contents: Mapping[str, bytes], patch: str, paths: list[list[str]]) -> dict[str, bytes]:
    top_levels = {name.partition("/")[0] for name in contents}
    if re.search(r"^(---|\+\+\+|diff --git|rename to|copy to) (.*[ /\"])?\.\./", patch, re.MULTILINE):
        raise ValueError("it names a path outside the library")
    with tempfile.TemporaryDirectory() as scratch:
        # A repository of its own: inside another, `git apply` silently skips the paths.
        repository = Repository(Path(scratch))
        repository.run("init", "--quiet")
        repository.run("apply", "--numstat", stdin=patch.encode())
        strip = _strip_level(paths, top_levels)
        unpack.write_files(Path(scratch), contents.items())
        # A release has no docs or tests, so changes to those are left out.
        included = [f"--include={name}{tail}" for name in top_levels for tail in ("", "/*")]
        options = ["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", f"-p{strip}"]
        repository.run(*options, *included, stdin=patch.encode())
        written = (Path(entry.path) for entry in files.walk(scratch) if entry.is_file(follow_symlinks=False))
        names = {path.relative_to(scratch).as_posix(): path for path in written}
        return {name: path.read_bytes() for name, path in names.items() if not name.startswith(".git/")}


def _strip_level(paths: list[list[str]], top_levels: set[str]) -> int:
    """How many leading folders to drop: `a/` usually, none with --no-prefix, and `src/` too for some libraries."""
    fitting = (level for level in (1, 0, 2) if any(parts[level] in top_levels for parts in paths if len(parts) > level))
    level = next(fitting, None)
    # Leaving out code that was meant for the library would look like "still open".
    for parts in paths:
        is_code = parts[-1].endswith(".py") and all(is_library_name(os.path.splitext(part)[0]) for part in parts)
        if is_code and (
            level is None or (len(parts) > level + 1 and parts[level] not in top_levels and parts[-1] == "__init__.py")
        ):
            raise ValueError(f"the release has no {'/'.join(parts[1:] or parts)}")
    return 1 if level is None else level
