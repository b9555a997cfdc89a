"""Installs stacks and layers on this machine. Each package is installed and compiled once, and stacks link to it."""

import os
import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from repro.model.artifacts import Artifact
from repro.model.stack import Stack
from repro.packages import archives, conda, unpack
from repro.packages.cache import Cache, digest
from repro.support import machine, programs, progress
from repro.support.files import walk
from repro.support.parallel import in_parallel

COMPILE = ("-I", "-B", "-W", "ignore", "-m", "compileall", "-qq", "-x", "/tests/")
"""Test suites are half of some libraries, and no cell imports them."""
_FILES_FOR_ALL_CORES = 300
_DISK_ADVICE = "Check the free disk space, then run again."
_compiling = threading.Semaphore(machine.cores())


def stack_key(stack: Stack) -> str:
    return f"{stack.name}-{digest((stack.conda, stack.pypi))}"


def layer_key(artifact: Artifact, stack: Stack) -> str:
    return f"{artifact.name}-{artifact.sha256[:16]}-py{stack.python}"


def stack_python(cache: Cache, stack: Stack) -> Path:
    """The stack's own interpreter, built if need be."""
    base = _interpreter(cache, stack)
    return cache.folder("stacks", stack_key(stack), lambda folder: _assemble(cache, stack, base, folder)) / "bin/python"


def layer(cache: Cache, artifact: Artifact, stack: Stack) -> Path:
    """A prefix that holds just this package, with bytecode for the stack's Python."""

    key, last = layer_key(artifact, stack), ("last layer", artifact.name, stack.python)

    def build(prefix: Path) -> None:
        unpack.install(archives.fetch(cache, artifact), prefix, stack.python)
        sources, earlier = _sources(prefix / "lib"), cache.whole("layers", cache.recall(last, str) or key)
        if earlier:
            sources = [path for path in sources if not _takes_bytecode(path, prefix, earlier, stack.python)]
        _compile(_interpreter(cache, stack), sources)
        cache.keep(last, key)

    return cache.folder("layers", key, build)


def _takes_bytecode(source: str, prefix: Path, earlier: Path, python: str) -> bool:
    """Neighbouring revisions share most files. Bytecode fits a file of the same size and time, wherever it lies."""
    folder, name = os.path.split(source)
    before = f"{earlier}{folder.removeprefix(str(prefix))}"
    bytecode = f"__pycache__/{name.removesuffix('.py')}.cpython-{python.replace('.', '')}.pyc"
    with suppress(OSError), open(f"{before}/{name}", "rb") as twin, open(source, "rb") as own:
        if twin.read() == own.read() and os.path.exists(f"{before}/{bytecode}"):
            os.makedirs(f"{folder}/__pycache__", exist_ok=True)
            os.link(f"{before}/{bytecode}", f"{folder}/{bytecode}")
            stat = os.stat(twin.fileno())
            os.utime(source, ns=(stat.st_atime_ns, stat.st_mtime_ns))
            return True
    return False


def _interpreter(cache: Cache, stack: Stack) -> Path:
    def build(prefix: Path) -> None:
        progress.step(f"installing Python {stack.versions['python']} for {stack.name}")
        conda.install(cache, stack.conda, prefix)
        # Some of conda-forge's bytecode is stale or missing, and cells may not write any.
        _compile(prefix / "bin/python", _sources(prefix / f"lib/python{stack.python}"))

    return cache.folder("interpreters", f"{stack.python}-{digest(stack.conda)}", build) / "bin/python"


def _sources(folder: Path) -> list[str]:
    return sorted(entry.path for entry in walk(folder) if entry.name.endswith(".py"))


def _compile(python: Path, sources: list[str]) -> None:
    """Not with compileall's own pool, whose processes would outlive a killed run."""
    shares = machine.cores() if len(sources) > _FILES_FOR_ALL_CORES else 1

    def compile_share(share: int) -> None:
        # A file that does not parse may be the very bug. The cell will show it.
        with _compiling, suppress(programs.ProgramFailed):
            listing = "\n".join(sources[share::shares])
            programs.run([python, *COMPILE, "-i", "-"], "compile", _DISK_ADVICE, {"LANG": "C.UTF-8"}, listing)

    in_parallel(compile_share, range(shares if sources else 0))


def _assemble(cache: Cache, stack: Stack, base: Path, folder: Path) -> None:
    progress.step(f"building {stack.name}")
    environment = stack.environment(str(folder / "bin"), "")
    venv: list[str | Path] = [base, "-I", "-B", "-m", "venv", "--without-pip", "--system-site-packages", folder]
    programs.run(venv, f"create {stack.name}", _DISK_ADVICE, environment)
    layers = in_parallel(lambda package: layer(cache, package, stack), stack.pypi)
    link_files(layers, folder)
    with tempfile.TemporaryDirectory() as home:
        programs.run(
            [folder / "bin/python", "-I", "-B", "-c", stack.import_check],
            f"import the packages of {stack.name}",
            "This machine cannot run that stack; try --backend=docker.",
            environment | {"HOME": home, "TMPDIR": home},
        )


def link_files(layers: list[Path], prefix: Path) -> None:
    # Namespace packages ship the same file more than once. The last one wins.
    sources = {
        f"{prefix}{entry.path.removeprefix(str(layer))}": entry.path for layer in layers for entry in walk(layer)
    }
    for folder in {os.path.dirname(target) for target in sources}:
        os.makedirs(folder, exist_ok=True)
    for target, source in sources.items():
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)
