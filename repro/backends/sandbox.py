"""Runs workers on this machine in a bubblewrap sandbox, with no network and none of the user's files."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from repro.backends.local import LocalBackend, LocalChannel
from repro.backends.protocol import WORKER_ARGUMENTS
from repro.model.artifacts import Artifact
from repro.model.stack import Stack
from repro.packages import conda, install
from repro.packages.cache import Cache
from repro.support import programs
from repro.support.errors import HarnessError
from repro.support.single_flight import SingleFlight

# Not all of /usr and /etc: people keep projects in /usr/src, and passwords in /etc.
_SYSTEM = [
    *(f"{root}/{name}" for root in ("", "/usr") for name in ("bin", "sbin", "lib", "lib64")),
    *(f"/usr/{name}" for name in ("include", "libexec", "share")),
    *(f"/etc/{name}" for name in ("alternatives", "fonts", "group", "hosts", "ld.so.cache", "nsswitch.conf", "passwd")),
    *(f"/sys/devices/system/{name}" for name in ("cpu", "node")),
]
_OPTIONS = [
    *("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--hostname", "localhost"),
    *("--proc", "/proc", "--dev", "/dev"),
    *(word for folder in ("/tmp", "/dev/shm") for word in ("--size", str(4 * 2**30), "--tmpfs", folder)),
    *(word for path in _SYSTEM for word in ("--ro-bind-try", path, path)),
]
# The kernel ends a sandbox with the thread that started it, so one thread starts them all and stays.
_starter = ThreadPoolExecutor(1)


class SandboxBackend(LocalBackend):
    name = "sandbox"

    def check(self) -> None:
        super().check()
        _ = self._bubblewrap

    def start(self, stack: Stack, bundle: Artifact) -> SandboxChannel:
        return SandboxChannel(self._cache, stack, bundle, self._bubblewrap)

    @cached_property
    def _bubblewrap(self) -> Path:
        def tried(program: Path) -> Path:
            programs.run([program, *_OPTIONS, "/bin/true"], "start a sandbox", "Use --backend=docker.")
            return program

        # Some distributions let only their own copy make namespaces.
        if own := shutil.which("bwrap"):
            with suppress(HarnessError):
                return tried(Path(own))
        return tried(conda.tool(self._cache, "bubblewrap") / "bin/bwrap")


class SandboxChannel(LocalChannel):
    def __init__(self, cache: Cache, stack: Stack, bundle: Artifact, bubblewrap: Path) -> None:
        self._bubblewrap = bubblewrap
        self._linked: SingleFlight[Path, None] = SingleFlight()
        super().__init__(cache, stack, bundle)

    def _command(self, python: Path, module: Sequence[str], *arguments: str) -> list[str | Path]:
        """The sandbox has made it read-only already, so no folder is named."""
        sandbox = [self._bubblewrap, *_OPTIONS, *_read_only([*_prefixes(python), self._scratch]), "--remount-ro", "/"]
        return [*sandbox, python, *module, *arguments, ""]

    def _launch(self, python: Path, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        return _starter.submit(self._popen, self._command(python, WORKER_ARGUMENTS), python, environment).result()

    def _layer(self, artifact: Artifact) -> Path:
        """The cache also holds the user's other checkouts and private packages, so it is not shown whole."""
        prefix = super()._layer(artifact)
        self._linked.get(prefix, lambda: install.link_files([prefix], self._scratch / prefix.name))
        return self._scratch / prefix.name


def _prefixes(python: Path) -> list[Path]:
    """The stack's, and that of the interpreter which it links to."""
    return [python.parents[1], python.resolve().parents[1]]


def _read_only(folders: Sequence[Path]) -> Iterator[str | Path]:
    for folder in folders:
        yield from ("--ro-bind", folder, folder)
