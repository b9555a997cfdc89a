"""Builds stacks and layers on this machine. Each package is unpacked and compiled once, and stacks link to it."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from repro.model.artifacts import Artifact
from repro.model.stack import Stack
from repro.packages import archives, conda
from repro.packages.cache import Cache, digest, walk
from repro.packages.unpack import unpack
from repro.support import machine, programs, progress
from repro.support.parallel import in_parallel

COMPILER = Path(__file__).with_name("compile_child.py")
LARGE_ARCHIVE = 5 * 2**20
_DISK_ADVICE = "Check the free disk space, then run again."
_compiling = threading.Semaphore(machine.cores())


def stack_key(stack: Stack) -> str:
    return f"{stack.name}-{digest((stack.conda, stack.pypi))}"


def stack_python(cache: Cache, stack: Stack) -> Path:
    """The stack's own interpreter, built if need be."""
    base = _interpreter(cache, stack)
    return cache.folder("stacks", stack_key(stack), lambda folder: _assemble(cache, stack, base, folder)) / "bin/python"


def layer(cache: Cache, artifact: Artifact, stack: Stack) -> Path:
    """The artifact's files with bytecode for the stack's Python."""

    def build(folder: Path) -> None:
        archive = archives.fetch(cache, artifact)
        unpack(archive, folder)
        _compile(_interpreter(cache, stack), folder, large=archive.stat().st_size > LARGE_ARCHIVE)

    return cache.folder("layers", f"{artifact.name}-{artifact.sha256[:16]}-py{stack.python}", build)


def _interpreter(cache: Cache, stack: Stack) -> Path:
    def build(prefix: Path) -> None:
        progress.say(f"installing Python {stack.versions['python']} for {stack.name}")
        conda.install(cache, stack.conda, prefix)
        # Some of conda-forge's bytecode is stale or missing, and cells may not write any.
        _compile(prefix / "bin/python", prefix / f"lib/python{stack.python}", large=True)

    return cache.folder("interpreters", f"{stack.python}-{digest(stack.conda)}", build) / "bin/python"


def _compile(python: Path, folder: Path, large: bool) -> None:
    shares = machine.cores() if large else 1

    def compile_share(share: int) -> None:
        with _compiling:
            command: list[str | Path] = [python, "-I", "-B", COMPILER, folder, str(share), str(shares)]
            programs.run(command, f"compile {folder.name}", _DISK_ADVICE, {"LANG": "C.UTF-8"})

    in_parallel(compile_share, range(shares))


def _assemble(cache: Cache, stack: Stack, base: Path, folder: Path) -> None:
    progress.say(f"building {stack.name}: {len(stack.pypi)} packages")
    environment = stack.environment(str(folder / "bin"), "")
    venv: list[str | Path] = [base, "-I", "-B", "-m", "venv", "--without-pip", "--system-site-packages", folder]
    programs.run(venv, f"create {stack.name}", _DISK_ADVICE, environment)
    layers = in_parallel(lambda package: layer(cache, package, stack), stack.pypi)
    _link(layers, folder / f"lib/python{stack.python}/site-packages")
    with tempfile.TemporaryDirectory() as home:
        programs.run(
            [folder / "bin/python", "-I", "-B", "-c", stack.import_check],
            f"import the packages of {stack.name}",
            "This machine cannot run that stack; try --backend=docker.",
            environment | {"HOME": home, "TMPDIR": home},
        )
    progress.say(f"built {stack.name}")


def _link(layers: list[Path], site: Path) -> None:
    # Namespace packages ship the same file more than once. The last one wins.
    sources = {f"{site}{entry.path.removeprefix(str(layer))}": entry.path for layer in layers for entry in walk(layer)}
    for folder in {os.path.dirname(target) for target in sources}:
        os.makedirs(folder, exist_ok=True)
    for target, source in sources.items():
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)
