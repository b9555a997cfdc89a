"""What a backend must offer. Failures are raised as `HarnessError`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from repro.model.artifacts import Artifact
from repro.model.job import Folder
from repro.model.stack import Stack

WORKER_ARGUMENTS = ("-m", "repro.worker")
SHELL_ARGUMENTS = ("-m", "repro.worker.shell")


class Placed(NamedTuple):
    path: str
    """Its prefix, as the worker sees it."""
    packages: list[str]
    """With dots, for the parts of a namespace."""

    @property
    def modules(self) -> list[str]:
        return sorted({package.partition(".")[0] for package in self.packages})


class Channel(Protocol):
    """One running worker."""

    def place(self, artifact: Artifact) -> Placed:
        """Make the artifact's files visible to the worker."""

    def place_folder(self, folder: Folder) -> str:
        """Make a copy of the files visible to the worker, and return its path."""

    def send(self, line: bytes) -> None: ...

    def lines(self) -> Iterator[bytes]:
        """The worker's answers, until it ends."""

    def interact(self, settings: str, command: Sequence[str]) -> int:
        """Run the command, or a shell, on our own input and output. `settings` is the path of a placed file."""

    def close(self) -> None:
        """End the worker and all that it started."""


class Backend(Protocol):
    name: str

    def check(self) -> None:
        """Fail, with the next step, if this backend cannot work here."""

    def lacks_avx(self) -> bool: ...

    def is_built(self, stack: Stack) -> bool: ...

    def holds(self, artifact: Artifact, stack: Stack) -> bool:
        """Whether it is installed already, so that its archive is not needed."""

    def build(self, stack: Stack) -> None: ...

    def start(self, stack: Stack, bundle: Artifact) -> Channel:
        """Start a worker on the stack, with only the bundle on its import path."""
