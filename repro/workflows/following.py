"""`try` for an issue: where it is reproduced, whether the newest release has it, and which one fixed it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from packaging.requirements import Requirement
from packaging.version import Version

from repro.issues.drafts import Draft
from repro.judging.bisection import bisect
from repro.model import results
from repro.model.constraints import Constraints
from repro.model.reproduction import Reproduction
from repro.model.results import Culprit, Results
from repro.model.revision import Revision
from repro.planning import releases
from repro.planning.constraints import merged
from repro.workflows.blame import Blamer
from repro.workflows.intermittence import combined
from repro.workflows.printing import Printed, by_output, printed_by
from repro.workflows.questions import WHICH_RELEASE, questions_about, questions_after, questions_without_a_run
from repro.workflows.reading import Reading
from repro.workflows.reproducing import Run, Search
from repro.workflows.sampling import Sampler
from repro.workflows.trials import Trial, settle
from repro.workflows.try_ import Tried, cells_at, known_releases, try_across

# A search finds a fix, which need not be the first. So few releases before it are all run.
RUN_WHOLE = 8


@dataclass(frozen=True)
class Followed:
    library: str | None
    results: Results = field(default_factory=lambda: results.complete([], [], {}))
    reproduction: Reproduction | None = None
    draft: Draft | None = None
    reporters_release: str | None = None
    reproduced_on: str | None = None
    fixed_in: str | None = None
    newest: str | None = None
    culprits: Sequence[Culprit] = ()
    """What made the change at `fixed_in`, as far as that was confirmed."""
    printed: Sequence[Printed] = ()
    questions: Sequence[str] = ()

    @property
    def was_gone_already(self) -> bool:
        """By the release that the reporter seems to have. Then what ended it need not be the fix of their bug."""
        own, fixed = self.reporters_release, self.fixed_in
        return bool(own and fixed and Version(fixed) <= Version(own))


def follow(reading: Reading, across: Sequence[Requirement], flags: Constraints, runs_all: bool = True) -> Followed:
    """`runs_all` says that every release which `across` admits is run, and not only searched."""
    library = across[0].name if across else next((one.name for one in reading.involved), None)
    is_a_guess = not across and library is not None and reading.involved[0].is_a_guess
    if library is None or not reading.has_code or (is_a_guess and not reading.is_contained):
        return Followed(library, questions=questions_without_a_run(reading, library))
    runner, search = reading.runner, Search(reading, flags)
    revisions = releases_to_search(reading, across[0] if across else Requirement(library))
    search.among_releases(revisions)
    shown, likely = search.shown, reading.reporters_releases(library)
    own = shown.revision.release if shown and shown.revision.release in likely else next(iter(likely), None)
    first = shown or next((run for run in search.runs if run.result.versions), None) or next(iter(search.runs), None)
    if first is None:
        return Followed(library, questions=questions_about(reading.candidates(revisions[-1])[0].draft))
    script = first.candidate.script
    if across and runs_all:
        tried = try_across(runner, script.about(library, [need.name for need in across[1:]]), across, flags)
        found = of_every_release(library, tried, first.revision.subject.id)
    elif shown:
        found = _from_there_on(reading, shown, revisions, flags)
    elif first.result.verdict == "pass" and runner.printed(first.cell) and not first.has_symptom:
        found = _by_what_it_prints(reading, first, revisions, flags)
    else:
        cells = {
            run.result.subject: run.result
            for run in reversed(search.runs)
            if run.candidate.draft == first.candidate.draft
        }
        known = {library: known_releases(runner, library, revisions)}
        found = Followed(library, results.complete([*cells.values()][::-1], [script.info], known))
    found = replace(found, reproduction=script, draft=first.candidate.draft, reporters_release=own)
    # Where only the steady part fits, the reporter may have meant the part that varies.
    if found.reproduced_on is None or (first.is_through_noise and found.fixed_in is None):
        return replace(found, reproduced_on=None, fixed_in=None, questions=questions_after(first, own))
    return replace(found, questions=[WHICH_RELEASE]) if found.was_gone_already else found


def releases_to_search(reading: Reading, need: Requirement) -> list[Revision]:
    """With a pre-release only if the reporter has it."""
    runner, own = reading.runner, reading.reporters_releases(need.name)
    admitted = {one.version for one in releases.admitted_releases(runner.catalogue.matrix, runner.cache, need)}
    admitted.update(version for version in own if need.specifier.contains(version, prereleases=True))
    return [Revision.of_release(need.name, one) for one in reading.releases(need.name) if one.version in admitted]


def of_every_release(library: str, tried: Tried, start: str | None = None) -> Followed:
    """`start` is the release from which to look."""
    verdicts: dict[str, set[str]] = {}
    for cell in sorted(tried.results.cells, key=lambda cell: Version(cell.subject.id)):
        verdicts.setdefault(cell.subject.id, set()).update([] if cell.control else [cell.verdict])
    affected = [version for version, seen in verdicts.items() if "bug" in seen]
    first = start if start in affected else next(iter(affected), None)
    later = [version for version in verdicts if first and Version(version) > Version(first)]
    fixed = next((version for version in later if verdicts[version] - {"n/a"} == {"pass"}), None)
    return Followed(
        library,
        tried.results,
        reproduced_on=first,
        fixed_in=fixed,
        newest=next(reversed(verdicts), None),
        culprits=tried.culprits if tried.boundary and tried.boundary[1].subject.id == fixed else (),
        printed=tried.printed,
    )


def _by_what_it_prints(reading: Reading, run: Run, revisions: Sequence[Revision], flags: Constraints) -> Followed:
    """The report does not say which value is wrong, so this shows what its release and the newest print."""
    runner, script, library = reading.runner, run.candidate.script, run.revision.name
    ends = dict.fromkeys([run.revision, next(one for one in [*revisions[::-1], run.revision] if not one.offer.yanked)])
    constraints = merged(runner.catalogue.matrix, script, flags, [library])
    trials = [Trial(constraints, partial(cells_at, runner, script, [(one,)])) for one in ends]
    settle(runner, trials)
    cells, known = [trial.results[0] for trial in trials], {library: known_releases(runner, library, revisions)}
    passing = [trial.cells[0] for trial in trials if trial.results[0].verdict == "pass"]
    return Followed(library, results.complete(cells, [script.info], known), printed=by_output(runner, passing))


def _sparingly(sampler: Sampler, line: Sequence[str], points: Sequence[str]) -> list[str]:
    """A release between two that end in the same other way is not run. At worst, that leaves a fix unfound."""

    def is_enclosed(point: str) -> bool:
        place = line.index(point)
        sides = (line[place::-1], line[place:])
        runs = [next((sampler.runs[one][-1] for one in side if one in sampler.runs), None) for side in sides]
        endings = {run.signature if run and run.verdict == "other" else "" for run in runs}
        return point not in sampler.runs and len(endings) == 1 and all(endings)

    skipped = set(filter(is_enclosed, points))
    verdicts = iter(sampler([point for point in points if point not in skipped]))
    return ["other" if point in skipped else next(verdicts) for point in points]


def _from_there_on(reading: Reading, shown: Run, revisions: Sequence[Revision], flags: Constraints) -> Followed:
    runner, script, library = reading.runner, shown.candidate.script, shown.revision.name
    later = {one.subject.id: one for one in revisions[revisions.index(shown.revision) :]}
    line = list(later)
    while len(line) > 1 and later[line[-1]].offer.yanked:
        line.pop()
    constraints = merged(runner.catalogue.matrix, script, flags, [library])
    sampler = Sampler(runner, constraints, lambda point, wanted: cells_at(runner, script, [(later[point],)], wanted))
    sampler.runs[line[0]] = [shown.result]
    blamer = Blamer(sampler, script, later.__getitem__)
    sample = partial(_sparingly, sampler, line)
    found = bisect(line, sample, locate=blamer.locate) if len(line) > 1 else None
    while found and found.boundary and found.was_fixed and found.status == "confirmed":
        before = line[: line.index(found.boundary.after)]
        unrun = [point for point in before if point not in sampler.runs]
        verdicts = sampler(unrun) if 0 < len(unrun) <= RUN_WHOLE else []
        if "pass" not in verdicts:
            break
        earlier = bisect(before[: before.index(unrun[verdicts.index("pass")]) + 1], sampler, locate=blamer.locate)
        if earlier.status != "confirmed":
            break
        found = earlier
    fixed = (
        found.boundary.after if found and found.boundary and found.was_fixed and found.status == "confirmed" else None
    )
    cells = [combined(sampler.runs[point]) for point in line if point in sampler.runs]
    ends = [sampler.trials[point].cells[0] for point in (line[0], fixed) if point in sampler.trials]
    only_prints = shown.result.detail.startswith("it prints")
    return Followed(
        library,
        results.complete(cells, [script.info], {library: known_releases(runner, library, revisions)}),
        reproduced_on=line[0],
        fixed_in=fixed,
        newest=line[-1],
        culprits=blamer.culprits(found) if found and fixed else (),
        printed=[printed_by(runner, cell) for cell in ends if only_prints],
    )
