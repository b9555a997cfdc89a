"""The store of archives, by hash: downloads, and snapshots of local files."""

import hashlib
import io
import os
import time
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from repro.model.artifacts import Artifact
from repro.packages.cache import Cache
from repro.support import progress
from repro.support.errors import HarnessError

SNAPSHOT = "snapshot.zip"
ATTEMPTS = 3
PROGRESS_SECONDS = 5


def path_of(cache: Cache, artifact: Artifact) -> Path:
    return cache.root / "archives" / artifact.sha256[:16] / Path(artifact.file).name


def fetch(cache: Cache, artifact: Artifact, locate: Callable[[Artifact], str] | None = None) -> Path:
    """The archive, with its hash checked. `locate` gives its address; by default the index does."""
    path = path_of(cache, artifact)
    with cache.writing(), cache.locked(f"archive-{path.parent.name}"):
        if not path.is_file() or _sha256(path) != artifact.sha256:
            if artifact.file == SNAPSHOT:
                raise HarnessError(f"The copy of {artifact.name} was removed from the cache. Run again.")
            _download(artifact, path, locate)
    return path


def with_hash(cache: Cache, artifact: Artifact) -> Artifact:
    """Some indexes state no hashes. Then the file as it is now sets it."""
    if artifact.sha256:
        return artifact
    draft = path_of(cache, artifact)
    with cache.writing(), cache.locked("archive-unhashed"):
        _download(artifact, draft, None)
        hashed = msgspec.structs.replace(artifact, sha256=_sha256(draft))
        path_of(cache, hashed).parent.mkdir(exist_ok=True)
        draft.replace(path_of(cache, hashed))
    return hashed


def snapshot(cache: Cache, name: str, contents: Mapping[str, bytes], version: str = "") -> Artifact:
    """Store files as an archive whose hash depends on their names and contents alone."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member in sorted(contents):
            info = zipfile.ZipInfo(member)
            info.create_system = 3
            archive.writestr(info, contents[member])
    sha256 = hashlib.sha256(packed.getbuffer()).hexdigest()
    artifact = Artifact(name, version or sha256[:16], SNAPSHOT, sha256)
    path = path_of(cache, artifact)
    with cache.writing(), cache.locked(f"archive-{path.parent.name}"):
        if not path.is_file() or _sha256(path) != sha256:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".part")
            draft.write_bytes(packed.getbuffer())
            draft.replace(path)
    return artifact


def _sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _download(artifact: Artifact, path: Path, locate: Callable[[Artifact], str] | None) -> None:
    # Imported here because a warm run never downloads, and these take 0.2 s.
    import requests

    from repro.packages import index

    url = (locate or index.url_of)(artifact)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".part")
    try:
        for _ in range(ATTEMPTS):
            try:
                _stream(url, draft)
            except requests.RequestException as error:
                problem = index.reason(error)
                continue
            if artifact.sha256 in ("", _sha256(draft)):
                os.replace(draft, path)
                return
            problem = "its hash is not the locked one"
    finally:
        draft.unlink(missing_ok=True)
    raise HarnessError(f"Cannot download {path.name}: {problem}. {index.NETWORK_ADVICE}")


def _stream(url: str, draft: Path) -> None:
    from repro.packages import index

    plain = {"Accept-Encoding": "identity"}
    with index.session().get(url, stream=True, timeout=index.TIMEOUT, headers=plain) as response:
        response.raise_for_status()
        total = int(response.headers.get("content-length", 0)) >> 20
        told = time.monotonic() - (PROGRESS_SECONDS if total >= 20 else 0)
        with draft.open("wb") as content:
            for chunk in response.iter_content(2**20):
                content.write(chunk)
                if time.monotonic() - told >= PROGRESS_SECONDS:
                    told = time.monotonic()
                    progress.say(f"downloading {draft.stem}: {content.tell() >> 20} of {total or '?'} MiB")
