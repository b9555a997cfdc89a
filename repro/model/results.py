"""The shape of `results.json`. Every table is a pure function of it."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from repro.support import files, machine

Verdict = Literal["pass", "bug", "other", "blocked", "n/a", "flaky", "error"]
Param = str | int | float | bool | None

# With no record to compare with, only these are an answer that needs nobody's attention.
SELF_EXPLANATORY: tuple[Verdict, ...] = ("pass", "bug", "n/a")
UNRECORDABLE: tuple[Verdict, ...] = ("flaky", "error")
WRITER = "writer"


class Subject(msgspec.Struct, frozen=True):
    kind: Literal["release", "commit", "tree", "patch"]
    name: str
    id: str


class Culprit(msgspec.Struct, frozen=True):
    """A package, or Python, whose step from one version to the other was confirmed to change a verdict."""

    package: str
    before: str
    after: str


class CellResult(msgspec.Struct, kw_only=True):
    id: str
    report: str | None
    case: str
    params: dict[str, Param]
    """In a writer x reader grid, `params[WRITER]` is the release that wrote the files."""
    control: bool
    distilled: bool
    stack: str
    subject: Subject
    backend: str
    versions: dict[str, str]
    """What the worker really imported."""
    verdict: Verdict
    expected: Verdict | None = None
    detail: str = ""
    seconds: float = 0.0
    pins: dict[str, str] = {}
    """The planned version of Python, the subject and every other axis, imported or not."""
    dependencies: dict[str, str] = {}
    """Every package that was resolved for it, besides the subject and the stack's own."""
    signature: str = ""
    """For `other` and `blocked`: the exception's type and place, or how the process ended."""
    expected_signature: str = ""
    inherited_from: str = ""
    """The earlier release whose record gives `expected`, if the cell has none of its own."""
    culprits: list[Culprit] = []
    """In a run on the newest releases: the one or two steps that make it differ from `expected`."""
    advice: str = ""
    """For a script that is `other` or `blocked`: what to pass to get an answer."""
    cause: str = ""
    """For `other` and `blocked`: the known reason, if there is one."""
    traceback: str = ""
    output: str = ""
    command: str = ""
    """Runs just this cell again."""

    @property
    def surprising(self) -> bool:
        """Whether the cell fails its run."""
        if self.expected is None:
            return self.verdict not in SELF_EXPLANATORY
        if self.inherited_from and self.verdict in ("pass", "n/a"):
            return False
        return (self.verdict, self.signature) != (self.expected, self.expected_signature)

    @property
    def is_good_news(self) -> bool:
        return bool(self.inherited_from) and (self.expected, self.verdict) == ("bug", "pass")


class KnownError(msgspec.Struct, frozen=True):
    """What a pasted traceback must show to repeat a case."""

    type: str
    message: str
    """A regular expression."""
    inside: str
    stands_for: Literal["", "thread", "script", "function"] = ""
    """If `inside` is the case's own function: what it stands for in the reporter's code."""


class CaseInfo(msgspec.Struct, kw_only=True):
    case: str
    report: str | None
    duplicates: list[str] = []
    """Other reports of the same bug."""
    distilled: bool = False
    title: str = ""
    library: str = ""
    symptom: str = ""
    varies: list[str] = []
    """The keys of `pins`, besides the library, along which this case's cells differ."""
    workaround: str = ""
    """It counts as proven only where the control cell is `pass`."""
    reporter: dict[str, str] = {}
    """The reporter's own versions. "1.12" stands for any 1.12.x."""
    note: str = ""
    raises: KnownError | None = None
    hangs_in: str = ""
    needs: list[str] = []
    """Of the other packages, and of Python."""
    hides: list[str] = []
    params: dict[str, list[Param]] = {}


class Results(msgspec.Struct, kw_only=True):
    schema: int
    platform: str
    cells: list[CellResult]
    cases: list[CaseInfo] = []
    releases: dict[str, list[str]] = {}
    """All known versions of each library and axis, oldest first, run or not: a range must skip none."""
    incomplete: list[str] | None = None
    """The packages of which `releases` may lack some. None in a file that does not say."""
    yanked: list[str] = []
    """The releases that ran although the index has withdrawn them, as "name version"."""
    message_appendix: str = ""
    """Matches where a library appends an older stack to a message."""
    as_of: str = ""
    """In a run on the newest releases, their day."""
    prereleases: bool = False
    is_the_record: bool = False
    """Nothing ran: the verdicts are those that were committed."""
    planned: int = 0
    partial: bool = False
    """Fewer cells came back than were planned."""
    shard: Annotated[str, msgspec.Meta(pattern=r"^\d{1,4}/\d{1,4}$")] | None = None


def complete(cells: list[CellResult], cases: list[CaseInfo], releases: dict[str, list[str]]) -> Results:
    """The results of a run on this machine in which every planned cell came back."""
    platform = machine.platform_name()
    return Results(
        schema=files.SCHEMA,
        platform=platform,
        cells=cells,
        cases=cases,
        releases=releases,
        incomplete=[],
        planned=len(cells),
    )


def load_results(path: Path) -> Results:
    return files.load(path, Results, "Name a results.json that a run wrote, or run again.")
