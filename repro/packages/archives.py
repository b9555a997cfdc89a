"""The store of archives, by hash: downloads, and what we made ourselves."""

import hashlib
import io
import os
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import msgspec
lazy import requests

from repro.model.artifacts import PROJECT, SNAPSHOT, Artifact
from repro.packages import index
from repro.packages.cache import Cache, digest
from repro.packages.downloads import Downloads
from repro.support import progress
from repro.support.errors import HarnessError
from repro.support.parallel import in_parallel
lazy from repro.packages import remote

ATTEMPTS = 3
ANNOUNCED_BYTES = 10**9
_downloads = Downloads()


def path_of(cache: Cache, artifact: Artifact) -> Path:
    return cache.root / "archives" / artifact.sha256[:16] / Path(artifact.file).name


def fetch(cache: Cache, artifact: Artifact, locate: Callable[[Artifact], str] = index.url_of) -> Path:
    """The archive, with its hash checked. `locate` gives its address."""
    path = path_of(cache, artifact)
    with cache.writing(), cache.locked(f"archive-{path.parent.name}"):
        cache.mark_used(path.parent)
        if not path.is_file() or _sha256(path) != artifact.sha256:
            if artifact.file in (SNAPSHOT, PROJECT):
                raise HarnessError(f"The copy of {artifact.name} was removed from the cache. Run again.")
            _download(artifact, path, locate(artifact))
            cache.grew(path.stat().st_size)
    return path


def kept(cache: Cache, artifact: Artifact | None) -> Path | None:
    """An archive that we made, unless it has left the cache."""
    if artifact is None or not (path := path_of(cache, artifact)).is_file() or _sha256(path) != artifact.sha256:
        return None
    cache.mark_used(path.parent)
    return path


def announce(cache: Cache, artifacts: Iterable[Artifact]) -> None:
    """Tell of a large download before any of it starts."""
    absent = [artifact for artifact in set(artifacts) if not artifact.build and not path_of(cache, artifact).exists()]
    size = sum(size or 0 for size in in_parallel(index.size_of, absent))
    if size > ANNOUNCED_BYTES:
        progress.say(f"about to download {size / 10**9:.1f} GB in {len(absent)} packages")


def with_hash(cache: Cache, artifact: Artifact) -> Artifact:
    """Some indexes state no hashes. Then the file as it is now sets it."""
    if artifact.sha256:
        return artifact

    def hashed() -> str:
        draft = cache.root / "archives" / digest(artifact) / Path(artifact.file).name
        with cache.writing(), cache.locked(f"archive-{draft.parent.name}"):
            _download(artifact, draft, index.url_of(artifact))
            sha256 = store(cache, artifact, draft.read_bytes()).sha256
            draft.unlink()
            return sha256

    return msgspec.structs.replace(artifact, sha256=cache.remembered((index.index_url(), artifact), str, hashed))


def store(cache: Cache, artifact: Artifact, content: bytes) -> Artifact:
    """The artifact with this content, and its hash."""
    stored = msgspec.structs.replace(artifact, sha256=hashlib.sha256(content).hexdigest())
    path = path_of(cache, stored)
    with cache.writing(), cache.locked(f"archive-{path.parent.name}"):
        cache.mark_used(path.parent)
        if not path.is_file() or _sha256(path) != stored.sha256:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".part")
            draft.write_bytes(content)
            draft.replace(path)
            cache.grew(len(content))
    return stored


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """An archive that depends on the names and contents alone."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member in sorted(contents):
            info = zipfile.ZipInfo(member)
            info.create_system = 3
            archive.writestr(info, contents[member])
    return packed.getvalue()


def _sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _download(artifact: Artifact, path: Path, url: str) -> None:

    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")
    try:
        for _ in range(ATTEMPTS):
            try:
                _stream(url, draft)
            except requests.RequestException as error:
                problem = remote.reason(error)
                continue
            if artifact.sha256 in ("", _sha256(draft)):
                os.replace(draft, path)
                return
            problem = "its hash is not the locked one"
    finally:
        draft.unlink(missing_ok=True)
    raise HarnessError(f"Cannot download {path.name}: {problem}. {remote.NETWORK_ADVICE}")


def _stream(url: str, draft: Path) -> None:

    plain = {"Accept-Encoding": "identity"}
    with remote.session().get(url, stream=True, timeout=remote.TIMEOUT, headers=plain) as response:
        response.raise_for_status()
        total = int(response.headers.get("content-length", 0))
        with draft.open("wb") as content, _downloads.counting(draft.stem, total) as count:
            for chunk in response.iter_content(2**16):
                content.write(chunk)
                count(len(chunk))
