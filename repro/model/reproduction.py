"""A reproduction: whatever shows a bug. Cases and scripts implement it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.job import Task
from repro.model.judgement import Judgement
from repro.model.observation import Observation
from repro.model.results import CaseInfo
from repro.model.revision import Revision
lazy from repro.model.cells import Cell


class Tested(NamedTuple):
    """The modules that are under test in a cell."""

    subject: Sequence[str] = ()
    companions: Sequence[str] = ()

    @property
    def modules(self) -> list[str]:
        return [*self.subject, *self.companions]


class Reproduction(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def info(self) -> CaseInfo: ...

    @property
    def causes(self) -> Mapping[str, str]:
        """Patterns of `other` and `blocked` cells, and their known reasons."""

    @property
    def intermittent(self) -> int:
        """If not 0, a cell is `bug` when any of so many runs shows the symptom."""

    @property
    def knows_its_axes(self) -> bool:
        """Whether its outcome depends on nothing but the revision and what `info` says it varies along."""

    @property
    def has_writer(self) -> bool:
        """Whether it reads, on every release, the files that every release wrote."""

    def constrain(self, flags: Constraints) -> Constraints:
        """The user's constraints, with what it needs itself."""

    def inapplicable(self, revision: Revision) -> str:
        """Why it is `n/a` for the revision; empty if it applies."""

    def cells(self, environments: Sequence[Environment]) -> list[Cell]:
        """Its cells in these environments, each after its control."""

    def task(self, cell: Cell) -> Task: ...

    def judge(self, cell: Cell, seen: Observation, tested: Tested) -> Judgement: ...
