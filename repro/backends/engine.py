"""The connection to the Docker engine, and its failures in plain words."""

import io
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

import docker.errors

import docker
from repro.errors import HarnessError
from repro.text import without_credentials

PLATFORM = "linux/amd64"
LABEL = "rl-repro.part"
# Sending a stack's files to the engine is one request.
TIMEOUT_SECONDS = 900


def connect() -> Any:
    """The SDK's low-level client."""
    try:
        client = docker.from_env(timeout=15, max_pool_size=64).api
    except docker.errors.DockerException as error:
        denied = "PermissionError" in str(error)
        fix = "Add your user to the docker group" if denied else "Install or start Docker, or set DOCKER_HOST"
        raise HarnessError(f"No Docker engine answers. {fix}; `repro doctor` checks it.") from error
    client.timeout = TIMEOUT_SECONDS
    return client


@contextmanager
def telling(doing: str) -> Iterator[None]:
    try:
        yield
    except (docker.errors.DockerException, OSError) as error:
        cause = without_credentials(str(getattr(error, "explanation", None) or error))[:300]
        raise HarnessError(
            f"Docker cannot {doing}: {cause}. Check the engine and its disk with `repro doctor`."
        ) from error


def write_tar(target: IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Owned by root and readable by all, whatever this machine's users and umask are."""
    folders = {PurePosixPath(".")}
    with tarfile.open(fileobj=target, mode="w") as archive:
        for name, content in members:
            for folder in reversed(PurePosixPath(name).parents):
                if folder not in folders:
                    folders.add(folder)
                    info = tarfile.TarInfo(str(folder))
                    info.type, info.mode = tarfile.DIRTYPE, 0o755
                    archive.addfile(info)
            info = tarfile.TarInfo(name)
            info.size, info.mode = len(content), 0o755
            archive.addfile(info, io.BytesIO(content))
