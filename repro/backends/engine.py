"""The connection to the Docker engine, and its failures in plain words."""

import io
import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import docker.auth
import docker.constants
import docker.credentials
import docker.errors

import docker
from repro.support import progress
from repro.support.errors import HarnessError
from repro.support.text import without_credentials

PLATFORM = "linux/amd64"
LABEL = "rl-repro.part"
# Sending a stack's files to the engine is one request.
TIMEOUT_SECONDS = 900
# Fixed, so that the engine's build cache works; and after 1980, so that such a file can go into a wheel.
FILE_TIME = 10**9


def connect() -> Any:
    """The SDK's low-level client."""

    def client_for(version: str) -> Any:
        client = docker.from_env(version=version, timeout=15, max_pool_size=64, use_ssh_client=True).api
        # Otherwise requests would take REQUESTS_CA_BUNDLE in place of the engine's own authority.
        client.trust_env = False
        return client

    try:
        with client_for(docker.constants.DEFAULT_DOCKER_API_VERSION) as first:
            client = client_for(first.version(api_version=False)["ApiVersion"])
    except (docker.errors.DockerException, OSError) as error:
        denied = "PermissionError" in str(error)
        fix = "Add your user to the docker group" if denied else "Install or start Docker, or set DOCKER_HOST"
        raise HarnessError(f"No Docker engine answers. {fix}; `repro doctor` checks it.") from error
    client.timeout = TIMEOUT_SECONDS
    return client


def do_without_broken_credentials(client: Any) -> None:
    """For a build, the SDK asks every credential helper that the settings name. The base image is public."""
    try:
        docker.auth.load_config().get_all_credentials()
    except (docker.errors.DockerException, docker.credentials.StoreError) as error:
        progress.say(f"building without credentials, since Docker's settings name a helper that fails: {error}")
        client._set_auth_headers = lambda headers: None


@contextmanager
def telling(doing: str) -> Iterator[None]:
    try:
        yield
    except (docker.errors.DockerException, OSError) as error:
        cause = without_credentials(str(getattr(error, "explanation", None) or error))[:300]
        raise HarnessError(
            f"Docker cannot {doing}: {cause}. Check the engine and its disk with `repro doctor`."
        ) from error


def write_tar(target: IO[bytes], members: Iterable[tuple[str, bytes | Path]]) -> None:
    """Owned by root and readable by all, whatever this machine's users and umask are."""
    folders = {""}

    def add_folder(folder: str) -> None:
        if folder not in folders:
            folders.add(folder)
            add_folder(posixpath.dirname(folder))
            info = tarfile.TarInfo(folder)
            info.type, info.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(info)

    with tarfile.TarFile(fileobj=target, mode="w", copybufsize=2**20) as archive:
        for name, content in members:
            add_folder(posixpath.dirname(name))
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
                info = tarfile.TarInfo(name)
                info.size, info.mode, info.mtime = stream.seek(0, io.SEEK_END), 0o755, FILE_TIME
                stream.seek(0)
                archive.addfile(info, stream)
