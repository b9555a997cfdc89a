"""Names the release that made a cell of `--matrix=latest` differ from what the record leads us to expect."""

from packaging.requirements import Requirement
from packaging.version import Version

from repro.catalogue.case import Case
from repro.model.cells import Cell
from repro.model.results import UNRECORDABLE, CellResult, Culprit
from repro.model.revision import Revision
from repro.planning.latest import Night
from repro.running.runner import Runner
from repro.support import progress
from repro.support.errors import ReproError
from repro.workflows.over_time import Moment, among_moments, days_between, release_on
from repro.workflows.sampling import Watch

# Each takes some 40 runs, and one release may break every case.
MOST_SEARCHES = 8


class NightBlame:
    def __init__(self, runner: Runner, night: Night, source: Revision | None) -> None:
        self._runner, self._night, self._source = runner, night, source
        self._searched: set[tuple[str, str, str]] = set()

    def culprits(self, case: Case, cell: Cell, result: CellResult, recorded_python: str) -> list[Culprit]:
        """Of a case's cells that changed in the same way, only the first is searched."""
        change = (case.name, result.verdict, result.signature)
        is_news = result.inherited_from and (result.surprising or result.is_good_news) and not cell.is_control
        is_searchable = result.verdict not in UNRECORDABLE and change not in self._searched
        if not (is_news and is_searchable) or len(self._searched) == MOST_SEARCHES:
            return []
        self._searched.add(change)
        progress.step(f"searching for what changed {cell.id}")
        watch = Watch(cell.name, (str(result.expected), result.expected_signature), change[1:])
        try:
            moments = self._way(case, cell, result.inherited_from, recorded_python)
            constraints = self._night.constraints(case).changed(frozen=())
            return list(among_moments(self._runner, case, moments, constraints, watch=watch).culprits)
        except ReproError as error:
            progress.say(f"the search failed: {error}")
            return []

    def _way(self, case: Case, cell: Cell, recorded: str, recorded_python: str) -> dict[str, Moment]:
        """From the recorded release on its own day: day by day, then Python by Python, and last to the checkout."""
        day, python = self._night.day, cell.environment.stack.python
        oldest = min(recorded_python, python, key=Version)
        span = f"=={recorded}" if self._source else f">={recorded},<={cell.environment.release}"
        revision_on = release_on(self._runner, Requirement(case.library + span))
        days = days_between(min(revision_on("").date, day), day)
        way = {one: Moment(revision_on(one), one, oldest) for one in days}
        for newer in self._runner.catalogue.matrix.bare_stacks:
            if Version(oldest) < Version(newer) <= Version(python):
                way[f"Python {newer}"] = Moment(revision_on(day), day, newer)
        return way | ({"the checkout": Moment(self._source, day, python)} if self._source else {})
