"""Runs each worker in a container that has no network and sees no folder of this machine."""

import itertools
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import docker.errors

from repro.backends import engine, images
from repro.backends.attachment import Attachment, has_a_terminal
from repro.backends.protocol import SHELL_ARGUMENTS, WORKER_ARGUMENTS, Placed
from repro.model.artifacts import Artifact
from repro.model.job import Folder
from repro.model.stack import Stack, site_of
from repro.packages import archives, install, unpack
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.files import walk
from repro.support.single_flight import SingleFlight

# A volume that only the engine can write: its files belong to root. Unlike a bind mount, it also works
# with an engine on another machine.
VOLUME = "/repro"
PROGRAMS = "/opt/python/bin"
PROCESSES_PER_SLOT = 512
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

    def lacks_avx(self) -> bool:
        """As under emulation on Arm. False also if there is no image yet in which to look."""
        with engine.telling("look at its processor"):
            for image in [one for one in images.ours(self.client) if one["RepoTags"]][:1]:
                limits = self.client.create_host_config(network_mode="none")
                command = ["grep", "-qw", "avx", "/proc/cpuinfo"]
                created = self.client.create_container(
                    image["Id"], entrypoint=command, host_config=limits, platform=engine.PLATFORM
                )
                try:
                    self.client.start(created)
                    return bool(self.client.wait(created)["StatusCode"] == 1)
                finally:
                    _remove(self.client, created["Id"])
        return False

    def is_built(self, stack: Stack) -> bool:
        return images.exists(self.client, stack)

    def holds(self, artifact: Artifact, stack: Stack) -> bool:
        return self._cache.has("layers", _cached_as(artifact, stack))

    def build(self, stack: Stack) -> None:
        images.ensure(self.client, self._cache, stack)

    def start(self, stack: Stack, bundle: Artifact) -> DockerChannel:
        return DockerChannel(self.client, self._cache, stack, bundle)


class DockerChannel:
    def __init__(self, client: Any, cache: Cache, stack: Stack, bundle: Artifact) -> None:
        self._client, self._cache, self._stack = client, cache, stack
        self._folder_numbers = itertools.count()
        self._copying = threading.Lock()
        with engine.telling(f"start a worker on {stack.name}"):
            self._container = _create(
                client, stack, f"{VOLUME}/{install.layer_key(bundle, stack)}/{site_of(stack.python)}"
            )
            try:
                # One for each way, since a TLS connection cannot be read and written by two threads at once.
                self._input, self._output = (
                    Attachment(client.attach_socket(self._container, dict.fromkeys([*streams, "stream"], 1)))
                    for streams in (["stdin"], ["stdout", "stderr"])
                )
                client.start(self._container)
                self.place(bundle)
                self.send(b"\n")
            except BaseException:
                _remove(client, self._container)
                raise

    def place(self, artifact: Artifact) -> Placed:
        """The first time, it is compiled in the container, and comes back to be cached with its bytecode."""
        key, is_placed = install.layer_key(artifact, self._stack), False

        def build(folder: Path) -> None:
            nonlocal is_placed
            with tempfile.TemporaryDirectory(dir=folder) as prefix:
                unpack.install(archives.fetch(self._cache, artifact), Path(prefix), self._stack.python)
                paths = {Path(entry.path).relative_to(prefix).as_posix(): Path(entry.path) for entry in walk(prefix)}
                self._copy(key, paths)
            is_placed = True
            site = f"{site_of(self._stack.python)}/"
            packages = unpack.packages_among(name.removeprefix(site) for name in paths if name.startswith(site))
            (folder / "packages").write_text(" ".join(packages), encoding="utf-8")
            with engine.telling(f"compile {artifact.name}"), (folder / "layer.tar").open("wb") as packed:
                # As root, who alone can write to the volume. It runs none of what it compiles.
                command = [f"{PROGRAMS}/python", *install.COMPILE, "-j0", f"{VOLUME}/{key}/lib"]
                self._client.exec_start(self._client.exec_create(self._container, command, user="0"))
                with self._copying:
                    packed.writelines(self._client.get_archive(self._container, f"{VOLUME}/{key}")[0])

        folder = self._cache.folder("layers", _cached_as(artifact, self._stack), build)
        if not is_placed:
            with (folder / "layer.tar").open("rb") as packed:
                self._put(packed)
        return Placed(f"{VOLUME}/{key}", (folder / "packages").read_text(encoding="utf-8").split())

    def place_folder(self, folder: Folder) -> str:
        name = f"folder-{next(self._folder_numbers)}"
        self._copy(name, folder.files)
        return f"{VOLUME}/{name}"

    def send(self, line: bytes) -> None:
        self._input.send(line)

    def lines(self) -> Iterator[bytes]:
        pending = bytearray()
        for _, chunk in self._output.frames():
            pending += chunk
            if b"\n" in chunk:
                *whole, pending = pending.split(b"\n")
                yield from map(bytes, whole)

    def interact(self, settings: str, command: Sequence[str]) -> int:
        words, has_terminal = [f"{PROGRAMS}/python", *SHELL_ARGUMENTS, settings, "", *command], has_a_terminal()
        with engine.telling("run a command in a worker"):
            variables = {"TERM": os.environ.get("TERM", "dumb")}
            run = self._client.exec_create(self._container, words, stdin=True, tty=has_terminal, environment=variables)
            attached = Attachment(self._client.exec_start(run, tty=has_terminal, socket=True))
            if has_terminal:
                with suppress(docker.errors.APIError):
                    self._client.exec_resize(run, *shutil.get_terminal_size()[::-1])
            attached.relay(has_terminal)
            attached.close()
            while (state := self._client.exec_inspect(run))["Running"]:
                time.sleep(0.05)
        return int(state["ExitCode"])

    def close(self) -> None:
        _remove(self._client, self._container)
        self._input.close()
        self._output.close()

    def _copy(self, folder: str, files: Mapping[str, bytes | Path]) -> None:
        with tempfile.TemporaryFile(dir=self._cache.root) as packed:
            engine.write_tar(packed, ((f"{folder}/{name}", content) for name, content in files.items()))
            packed.seek(0)
            self._put(packed)

    def _put(self, packed: IO[bytes]) -> None:
        with self._copying, engine.telling("copy files into a worker"):
            self._client.put_archive(self._container, VOLUME, packed)


def _cached_as(artifact: Artifact, stack: Stack) -> str:
    return f"{install.layer_key(artifact, stack)}-docker"


def _create(client: Any, stack: Stack, bundle_path: str) -> str:
    slots = machine.slots()
    memory = slots * machine.suite_memory() + machine.CELL_MEMORY
    limits = client.create_host_config(
        auto_remove=True,
        network_mode="none",
        read_only=True,
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        mem_limit=memory,
        memswap_limit=memory,
        pids_limit=PROCESSES_PER_SLOT * (slots + 1),
        tmpfs={"/tmp": "rw,exec,nosuid,size=4g,mode=1777"},
        # The default of 64 MiB would be shared by all cells, and running out of it is a SIGBUS.
        shm_size="4g",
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
