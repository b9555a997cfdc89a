"""What a worker saw of one run. Facts only: the judge gives them a meaning."""

from typing import Literal

import msgspec


class Frame(msgspec.Struct, frozen=True):
    module: str
    function: str
    file: str = ""


class Imported(msgspec.Struct, frozen=True):
    origin: str
    version: str


class Event(msgspec.Struct, kw_only=True):
    kind: Literal["started", "entered", "left", "exception", "imports", "finished"]
    type: str = ""
    bases: list[str] = []
    message: str = ""
    frames: list[Frame] = []
    traceback: str = ""
    thread: str | None = None
    from_trigger: bool = False
    """The exception escaped from the trigger, or ended a thread that the trigger started."""
    modules: dict[str, Imported] = {}


class Observation(msgspec.Struct, kw_only=True):
    ending: Literal["exit", "signal", "timeout", "hang", "memory"]
    events: list[Event]
    code: int = 0
    signal: str = ""
    stacks: str = ""
    frames: list[Frame] = []
    """Where the threads were when the process crashed or was stopped."""
    output: str = ""
    disk_full: bool = False
    files: dict[str, str] = {}
    seconds: float = 0.0
    python: str = ""
    roots: list[str] = []
    layers: list[str] = []

    @property
    def timed_out(self) -> bool:
        return self.ending in ("timeout", "hang")

    @property
    def exception(self) -> Event | None:
        """The first one: later ones are usually its consequences."""
        return next((event for event in self.events if event.kind == "exception"), None)

    @property
    def imported(self) -> dict[str, Imported]:
        return {name: found for event in self.events for name, found in event.modules.items()}

    def saw(self, kind: str) -> bool:
        return any(event.kind == kind for event in self.events)
