"""What a backend must offer. Failures are raised as `HarnessError`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from repro.model.artifacts import Artifact
from repro.model.stack import Stack

WORKER_ARGUMENTS = ("-m", "repro.worker")


class Placed(NamedTuple):
    path: str
    """As the worker sees it."""
    modules: list[str]


class Channel(Protocol):
    """One running worker."""

    def place(self, artifact: Artifact) -> Placed:
        """Make the artifact's files visible to the worker."""

    def place_script(self, script: Path) -> str:
        """Make a script and its folder visible to the worker."""

    def send(self, line: bytes) -> None: ...

    def lines(self) -> Iterator[bytes]:
        """The worker's answers, until it ends."""

    def close(self) -> None:
        """End the worker and all that it started."""


class Backend(Protocol):
    name: str

    def check(self) -> None:
        """Fail, with the next step, if this backend cannot work here."""

    def is_built(self, stack: Stack) -> bool: ...

    def build(self, stack: Stack) -> None: ...

    def start(self, stack: Stack, bundle: Artifact) -> Channel:
        """Start a worker on the stack, with only the bundle on its import path."""


def modules_in(names: list[str]) -> list[str]:
    """The importable names among the top-level files and folders of a layer."""
    stems = {name.partition(".")[0] for name in names if "." not in name or name.endswith((".py", ".so"))}
    return sorted(stem for stem in stems if stem.isidentifier() and stem != "__pycache__")
