"""A release with a patch from `git diff` or `git format-patch`."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from repro.model.artifacts import Artifact
from repro.packages import archives
from repro.packages.cache import Cache, walk
from repro.packages.unpack import importable_files, is_library_name
from repro.sources.git import GitFailed, Repository
from repro.sources.source import Source, make_source
from repro.support import files
from repro.support.errors import UsageError

PATCH_LIMIT = 32 * 2**20


def release_and_patched(cache: Cache, file: Artifact, date: str, patch: Path) -> tuple[Source, Source]:
    # Reading as text turns CRLF into LF.
    text = files.read_text(patch, PATCH_LIMIT)
    contents = dict(importable_files(archives.fetch(cache, file)))
    try:
        patched = _applied(contents, text.rstrip("\n") + "\n") if text.strip() else contents
    except (GitFailed, ValueError) as error:
        cause = str(error).replace("error: ", "").replace(' (allow with "--allow-empty")', "")
        raise UsageError(
            f"{patch} does not apply to {file.name} {file.version}: {cause}. "
            "Make it with `git diff` against that release."
        ) from error
    return (
        make_source(cache, "release", file.name, contents, date, file.version, release=file.version),
        make_source(cache, "patch", file.name, patched, date, release=file.version),
    )


def _applied(contents: Mapping[str, bytes], patch: str) -> dict[str, bytes]:
    top_levels = {name.partition("/")[0] for name in contents}
    with tempfile.TemporaryDirectory() as scratch:
        # A repository of its own: inside another, `git apply` silently skips the paths.
        repository = Repository(Path(scratch))
        repository.run("init", "--quiet")
        strip = _strip_level(repository, patch, top_levels)
        for name, content in contents.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content.replace(b"\r\n", b"\n") if name.endswith(".py") else content)
        # A release has no docs or tests, so changes to those are left out.
        included = [f"--include={name}{tail}" for name in top_levels for tail in ("", "/*")]
        options = ["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", f"-p{strip}"]
        repository.run(*options, *included, stdin=patch.encode())
        paths = (Path(entry.path) for entry in walk(scratch) if entry.is_file(follow_symlinks=False))
        names = {path.relative_to(scratch).as_posix(): path for path in paths}
        return {name: path.read_bytes() for name, path in names.items() if not name.startswith(".git/")}


def _strip_level(repository: Repository, patch: str, top_levels: set[str]) -> int:
    """How many leading folders to drop: `a/` usually, none with --no-prefix, and `src/` too for some libraries."""
    if re.search(r"^(---|\+\+\+|diff --git|rename to|copy to) (.*[ /\"])?\.\./", patch, re.MULTILINE):
        raise ValueError("it names a path outside the library")
    repository.run("apply", "--numstat", stdin=patch.encode())
    paths = [path.split("/") for path in re.findall(r'^(?:---|\+\+\+) "?([^\t\n"]+)', patch, re.MULTILINE)]
    for level in (1, 0, 2):
        if any(parts[level] in top_levels for parts in paths if len(parts) > level):
            return level
    # Applying none of a patch that was meant for the library would look like "still open".
    for parts in paths:
        if parts[-1].endswith(".py") and all(is_library_name(os.path.splitext(part)[0]) for part in parts):
            raise ValueError(f"the release has no {'/'.join(parts[1:] or parts)}")
    return 1
