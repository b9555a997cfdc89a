"""Runs each worker in a container that has no network and sees no folder of this machine."""

import io
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import docker.errors
from docker.utils.socket import SocketError, frames_iter

from repro.backends import engine, images
from repro.backends.protocol import WORKER_ARGUMENTS, Placed, modules_in
from repro.model.artifacts import Artifact
from repro.model.stack import Stack
from repro.packages import archives
from repro.packages.cache import Cache
from repro.packages.unpack import importable_files
from repro.support import machine
from repro.support.single_flight import SingleFlight

# A volume that only the engine can write: its files belong to root. Unlike a bind mount, it also works
# with an engine on another machine.
VOLUME = "/repro"
PROGRAMS = "/opt/python/bin"
PROCESSES_PER_SLOT = 512
SCRIPT_FOLDER_LIMIT = 32 * 2**20
ABANDONED_SECONDS = 120


class DockerBackend:
    name = "docker"

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._connection: SingleFlight[None, Any] = SingleFlight()

    @property
    def client(self) -> Any:
        return self._connection.get(None, engine.connect)

    def check(self) -> None:
        """Also removes what a run that was killed between creating a container and starting it left."""
        with engine.telling("list containers"):
            for container in self.client.containers(
                all=True, filters={"label": "rl-repro.worker", "status": "created"}
            ):
                if time.time() - container["Created"] > ABANDONED_SECONDS:
                    _remove(self.client, container["Id"])

    def is_built(self, stack: Stack) -> bool:
        return images.exists(self.client, stack)

    def build(self, stack: Stack) -> None:
        images.ensure(self.client, self._cache, stack)

    def start(self, stack: Stack, bundle: Artifact) -> "DockerChannel":
        return DockerChannel(self.client, self._cache, stack, bundle)


class DockerChannel:
    def __init__(self, client: Any, cache: Cache, stack: Stack, bundle: Artifact) -> None:
        self._client, self._cache = client, cache
        self._scripts: SingleFlight[Path, str] = SingleFlight()
        self._copying = threading.Lock()
        with engine.telling(f"start a worker on {stack.name}"):
            self._container = _create(client, stack, f"{VOLUME}/{_folder_of(bundle)}")
            try:
                self._socket = client.attach_socket(
                    self._container, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
                )
                client.start(self._container)
                self.place(bundle)
                self.send(b"\n")
            except BaseException:
                _remove(client, self._container)
                raise

    def place(self, artifact: Artifact) -> Placed:
        members = list(importable_files(archives.fetch(self._cache, artifact)))
        path = self._copy(_folder_of(artifact), members)
        return Placed(path, modules_in([name.partition("/")[0] for name, _ in members]))

    def place_script(self, script: Path) -> str:
        def copy() -> str:
            return f"{self._copy(f'script-{time.monotonic_ns()}', _beside(script))}/{script.name}"

        return self._scripts.get(script, copy)

    def send(self, line: bytes) -> None:
        # For a Unix socket the SDK hands out a read-only wrapper.
        getattr(self._socket, "_sock", self._socket).sendall(line)

    def lines(self) -> Iterator[bytes]:
        pending = bytearray()
        with suppress(OSError, ValueError, SocketError):
            for _, chunk in frames_iter(self._socket, tty=False):  # type: ignore[no-untyped-call]
                pending += chunk
                if b"\n" in chunk:
                    *whole, pending = pending.split(b"\n")
                    yield from map(bytes, whole)

    def close(self) -> None:
        _remove(self._client, self._container)
        # Closing the socket under its response makes newer Pythons complain at exit.
        getattr(self._socket, "_response", self._socket).close()

    def _copy(self, folder: str, members: Iterable[tuple[str, bytes]]) -> str:
        packed = io.BytesIO()
        engine.write_tar(packed, ((f"{folder}/{name}", content) for name, content in members))
        with self._copying, engine.telling("copy files into a worker"):
            self._client.put_archive(self._container, VOLUME, packed.getvalue())
        return f"{VOLUME}/{folder}"


def _create(client: Any, stack: Stack, bundle_path: str) -> str:
    slots = machine.slots()
    memory = (slots + 1) * machine.CELL_MEMORY
    limits = client.create_host_config(
        auto_remove=True,
        network_mode="none",
        read_only=True,
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        mem_limit=memory,
        memswap_limit=memory,
        pids_limit=PROCESSES_PER_SLOT * (slots + 1),
        tmpfs={"/tmp": "rw,exec,nosuid,size=1g,mode=1777"},
        log_config={"type": "none"},
    )
    created = client.create_container(
        images.tag_of(stack),
        # It waits for a first line, which says that the bundle has been copied in.
        entrypoint=["sh", "-c", 'read -r ready && exec "$@"', "sh", f"{PROGRAMS}/python", *WORKER_ARGUMENTS],
        # Not detached, so the input closes when our connection does. The worker then ends and is removed.
        stdin_open=True,
        detach=False,
        user="65534:65534",
        hostname="localhost",
        working_dir="/tmp",
        environment=stack.environment(PROGRAMS, bundle_path),
        # The SDK would add the proxies of ~/.docker/config.json, with their passwords.
        use_config_proxy=False,
        volumes=[VOLUME],
        labels={"rl-repro.worker": stack.name},
        platform=engine.PLATFORM,
        host_config=limits,
    )
    return str(created["Id"])


def _remove(client: Any, container: str) -> None:
    with suppress(docker.errors.DockerException, OSError):
        try:
            client.remove_container(container, v=True, force=True)
        except docker.errors.APIError:
            # The engine is already removing it.
            client.wait(container, timeout=30, condition="removed")


def _folder_of(artifact: Artifact) -> str:
    return f"{artifact.name}-{artifact.sha256[:16]}"


def _beside(script: Path) -> Iterator[tuple[str, bytes]]:
    """The script, the modules and packages beside it, then the other files there, as far as the limit allows."""
    folder = script.parent
    packages = [path for init in folder.glob("[!.]*/__init__.py") for path in init.parent.rglob("*.py")]
    others = sorted((path for path in folder.glob("[!.]*") if path.is_file()), key=lambda path: path.stat().st_size)
    room = SCRIPT_FOLDER_LIMIT
    for path in dict.fromkeys([script, *folder.glob("[!.]*.py"), *packages, *others]):
        with suppress(OSError):
            if (size := path.stat().st_size) <= room:
                room -= size
                yield path.relative_to(folder).as_posix(), path.read_bytes()
