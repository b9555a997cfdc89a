"""Runs workers as processes of this machine."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from repro.backends.protocol import SHELL_ARGUMENTS, WORKER_ARGUMENTS, Placed
from repro.model.artifacts import Artifact
from repro.model.job import Folder
from repro.model.stack import Stack, site_of
from repro.packages import install, unpack
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.errors import HarnessError
from repro.support.files import walk


class LocalBackend:
    name = "local"

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def check(self) -> None:
        if not machine.runs_stacks():
            here = machine.platform_name()
            raise HarnessError(
                f"The stacks need {machine.STACK_PLATFORM} with glibc; this is {here}. Use --backend=docker."
            )
        if not os.path.exists(f"/proc/self/task/{os.getpid()}/children"):
            raise HarnessError("This kernel does not list child processes in /proc. Use --backend=docker.")

    def lacks_avx(self) -> bool:
        return "avx" not in Path("/proc/cpuinfo").read_text().split()

    def is_built(self, stack: Stack) -> bool:
        return self._cache.has("stacks", install.stack_key(stack))

    def holds(self, artifact: Artifact, stack: Stack) -> bool:
        return self._cache.has("layers", install.layer_key(artifact, stack))

    def build(self, stack: Stack) -> None:
        self.check()
        install.stack_python(self._cache, stack)

    def start(self, stack: Stack, bundle: Artifact) -> LocalChannel:
        return LocalChannel(self._cache, stack, bundle)


class LocalChannel:
    def __init__(self, cache: Cache, stack: Stack, bundle: Artifact) -> None:
        self._cache, self._stack = cache, stack
        python = install.stack_python(cache, stack)
        self._resources = ExitStack()
        # In the cache, where no cell can change them.
        self._scratch = self._resources.enter_context(cache.leased())
        environment = stack.environment(str(python.parent), str(self._layer(bundle) / site_of(stack.python)))
        self._python, self._environment = python, environment
        self._process = self._launch(python, environment)
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def place(self, artifact: Artifact) -> Placed:
        prefix = self._layer(artifact)
        site = prefix / site_of(self._stack.python)
        names = (entry.path[len(str(site)) + 1 :] for entry in (walk(site) if site.is_dir() else ()))
        return Placed(str(prefix), unpack.packages_among(names))

    def place_folder(self, folder: Folder) -> str:
        copy = Path(tempfile.mkdtemp(dir=self._scratch))
        for name, content in folder.files.items():
            if isinstance(content, Path):
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(content, copy / name)
                (copy / name).chmod(content.stat().st_mode | 0o600)
            else:
                unpack.write_files(copy, [(name, content)])
        return str(copy)

    def send(self, line: bytes) -> None:
        self._input.write(line)
        self._input.flush()

    def lines(self) -> Iterator[bytes]:
        with self._output:
            yield from self._output

    def interact(self, settings: str, command: Sequence[str]) -> int:
        words = self._command(self._python, SHELL_ARGUMENTS, settings)
        environment = self._environment | {"TERM": os.environ.get("TERM", "dumb")}
        shell = subprocess.Popen([*words, *command], cwd=self._python.parent, env=environment)
        while True:
            # Ctrl-C is for what runs in it.
            with suppress(KeyboardInterrupt):
                return shell.wait()

    def close(self) -> None:
        with self._resources:
            self._stop()

    def _layer(self, artifact: Artifact) -> Path:
        return install.layer(self._cache, artifact, self._stack)

    def _command(self, python: Path, module: Sequence[str], *arguments: str) -> list[str | Path]:
        """It ends with the folder that must be made read-only."""
        return [python, *module, *arguments, self._cache.root]

    def _launch(self, python: Path, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        command = self._command(python, WORKER_ARGUMENTS)
        return self._popen(command, python, environment | {"TMPDIR": tempfile.gettempdir()})

    @staticmethod
    def _popen(command: Sequence[str | Path], python: Path, environment: dict[str, str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Not the user's folder, which `-m` would put on the import path.
            cwd=python.parent,
            env=environment,
            # Ctrl-C is for the harness. The worker ends when its input does, however the harness dies.
            start_new_session=True,
        )

    def _stop(self) -> None:
        with suppress(OSError):
            self._input.close()
        # The end of its input is enough, unless it is stuck. The keeper takes SIGTERM as the order to clean up.
        # Not `wait` with a time-out, which polls on some builds of Python and so adds up to 50 ms to each command.
        timers = [threading.Timer(10, self._process.terminate), threading.Timer(20, self._process.kill)]
        for timer in timers:
            timer.start()
        self._process.wait()
        for timer in timers:
            timer.cancel()
