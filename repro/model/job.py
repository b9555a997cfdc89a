"""What a worker is asked to do. It travels as one line of JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from repro.model.results import Param
from repro.support import machine

DEFAULT_TIMEOUT = 60.0
INSIDE = "inside"
"""The folder to which tests move that lie inside a package. worker/tests.py knows it too."""


@dataclass(frozen=True, eq=False)
class Folder:
    """The files that a cell starts with: for each relative name, its content or where that is."""

    files: Mapping[str, bytes | Path]

    def text(self, name: str) -> str:
        content = self.files.get(name, b"")
        return (content.read_bytes() if isinstance(content, Path) else content).decode(errors="replace")


class Selection(msgspec.Struct, frozen=True):
    """Tests of one file, by their node ids or those of their functions and classes."""

    file: str
    wanted: tuple[str, ...] = ()
    """All, if empty."""
    unwanted: tuple[str, ...] = ()
    share: tuple[int, int] = (0, 1)
    """Of those, only share K of N of the functions, from 0."""
    done: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    offline: bool = False
    """The backend gives it no network."""


class Sham(msgspec.Struct, frozen=True):
    """A change to one function that hides its error and mends nothing."""

    file: str
    """Below site-packages."""
    function: str
    line: int
    kind: Literal["swallows", "returns"]


@dataclass(frozen=True, kw_only=True)
class Task:
    """The reproduction's part of a job: a script in a folder, or a case's function."""

    folder: Folder | None = None
    script: str = ""
    module: str = ""
    attribute: str = ""
    params: Mapping[str, Param] = field(default_factory=dict)
    fresh: bool = False
    """It behaves as a new interpreter, with nothing imported."""
    shares_imports: bool = True
    timeout: float | None = None
    hang_after: float | None = None


class Job(msgspec.Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str = ""
    """The same for jobs that probably import the same."""
    folder: str = ""
    script: str = ""
    arguments: Sequence[str] = ()
    module: str = ""
    attribute: str = ""
    params: Mapping[str, Param] = {}
    control: bool = False
    layers: Sequence[str] = ()
    provides: Sequence[str] = ()
    """The top-level modules of all layers."""
    subject_modules: Sequence[str] = ()
    imports: Sequence[str] = ()
    """What a zygote may import ahead."""
    watched: Sequence[str] = ()
    hides: Sequence[str] = ()
    copied: Sequence[str] = ()
    """Entries of site-packages of which the cell gets a copy that it may write to."""
    variables: Mapping[str, str] = {}
    fresh: bool = True
    shares_imports: bool = False
    """A fresh job may be forked from a zygote that has done its heavy imports."""
    likely_imports: Sequence[str] = ()
    """The heavy ones of an earlier command, which spare this one a first run that only finds them."""
    unshared: Sequence[str] = ()
    """The top-level modules that it must import itself."""
    traces_reach: bool = False
    seed: int = 0
    seeded: Sequence[str] = ()
    """Modules whose `seed` is called after a fork."""
    reseeded: Sequence[str] = ()
    files: Mapping[str, str] = {}
    """What a writer left, in base 64."""
    writes: bool = False
    kept_folder: str = ""
    kept_limit: int = 64 * 2**20
    timeout: float = DEFAULT_TIMEOUT
    is_suite: bool = False
    """Then the time limit holds for each test."""
    hang_after: float | None = None
    sham: Sham | None = None
    memory: int = machine.CELL_MEMORY
