"""An issue as the REPRODUCTION of a command line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from packaging.requirements import Requirement

from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.revision import Revision
from repro.sources.scripts import Script
from repro.support.errors import NothingToRun
from repro.workflows.following import releases_to_search
from repro.workflows.reading import Reading
from repro.workflows.reproducing import Search


@dataclass(frozen=True)
class NamedIssue:
    """Which of its code and which environment show the bug has to be found out by running them."""

    reading: Reading

    def about(self, library: str, varies: Sequence[str] = ()) -> Reproduction:
        """Its likeliest form, with nothing run."""
        newest = releases_to_search(self.reading, Requirement(library))[-1]
        return self._best_of(Search(self.reading, Constraints()), newest)

    def reproduced(self, library: str, flags: Constraints, revisions: Sequence[Revision]) -> Reproduction:
        """On one of the revisions, or else on a release."""
        search, offered = (
            Search(self.reading, flags),
            revisions or releases_to_search(self.reading, Requirement(library)),
        )
        if not revisions:
            search.among_releases(offered)
        for revision in revisions:
            if not search.shown:
                search.on(revision)
        return self._best_of(search, offered[-1])

    def _best_of(self, search: Search, revision: Revision) -> Script:
        if search.shown and not search.shown.is_through_noise:
            return search.shown.candidate.script
        # A change may mend just the part that varies, so noise is not set aside here.
        ran = [run.candidate for run in search.runs if run.result.versions and not run.is_through_noise]
        candidates = ran or self.reading.candidates(revision)
        if not candidates or not candidates[0].draft.runs_something:
            raise NothingToRun("The issue has no code that can run. Ask the reporter for a complete script.")
        script = candidates[0].script
        # With no symptom to look for, it is judged as any script is.
        is_definite = script.rules.reported and script.rules.reported.is_definite
        return script if is_definite else replace(script, rules=replace(script.rules, reported=None))
