"""What a worker saw of one run. Facts only: the judge gives them a meaning."""

from typing import Literal

import msgspec


class Frame(msgspec.Struct, frozen=True):
    module: str
    function: str
    file: str = ""
    line: int | None = None


class Imported(msgspec.Struct, frozen=True):
    origin: str
    version: str


class Raised(msgspec.Struct, kw_only=True):
    type: str = ""
    bases: list[str] = []
    message: str = ""


class Event(Raised, kw_only=True):
    kind: Literal[
        "started",
        "entered",
        "left",
        "exception",
        "ignored",
        "exit",
        "imports",
        "finished",
        "collected",
        "testing",
        "tested",
        "offline",
        "shammed",
        "traced",
        "untraced",
    ]
    """`ignored` is an exception that Python printed and dropped, as in `__del__`. Only scripts tell of an `exit`."""
    causes: list[Raised] = []
    by_statement: bool = False
    """A `raise` or `assert` started the exception."""
    status: int = 0
    tests: list[str] = []
    test: str = ""
    seconds: float = 0.0
    outcome: str = ""
    """pytest's word for how a test ended."""
    where: str = ""
    at_shutdown: bool = False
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
    printed: str = ""
    """The start of standard output. `output` is the end of both streams."""
    disk_full: bool = False
    files: dict[str, str] = {}
    seconds: float = 0.0
    python: str = ""
    roots: list[str] = []
    sites: list[str] = []
    """The environment's site-packages, and those of its layers."""
    work: str = ""
    """The folder that holds a script and its files."""
    shared: list[str] = []
    """The imports that it took over from a zygote."""
    heavy_imports: list[str] = []
    """Those that it took over, or that would be worth it."""
    was_held_up: bool = False
    """It was stopped at a time limit, and other work on the machine may be why."""
    reach: list[str] = []
    """`file:function` of each piece of the library's code that ran, if that was asked for."""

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
