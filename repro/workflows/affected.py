"""`affected`: what the record says of the versions that a user has."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from packaging.version import InvalidVersion, Version

from repro.catalogue.cases import Catalogue
from repro.judging.forms import forms_of
from repro.judging.standing import ABSENT, Chart, Group, Picks, Standing, charts_of, coverage, writer_of
from repro.sources import installed
from repro.workflows.recorded import recorded_results


class CaseStanding(msgspec.Struct):
    case: str
    library: str
    title: str
    report: str | None
    duplicates: list[str]
    reason: str
    verdicts: dict[str, str]
    """Each verdict on these versions, with its parameters."""
    remedies: list[str]
    """Empty unless the release has the bug, with these versions or with the nearest that were run."""
    run_with: dict[str, list[str]]
    """Where the case ran beside another version than the user's."""
    run_for: str
    note: str


class Affected(msgspec.Struct):
    origin: str
    versions: dict[str, str]
    cases: list[CaseStanding]
    depends: list[CaseStanding]
    distilled: list[CaseStanding]
    cannot_tell: list[CaseStanding]
    passes: list[CaseStanding]
    clashes: list[str]
    no_record: dict[str, str]
    """The user's libraries of which the record tells nothing, each with the reason."""
    libraries: list[str]
    """All that have cases."""

    @property
    def is_all_clear(self) -> bool:
        """Nothing is left open that the record gives a reason to fear."""
        feared = [*self.cases, *self.depends, *(one for one in self.cannot_tell if one.remedies)]
        return bool(self.passes) and not (feared or self.clashes or self.no_record)


def affected(catalogue: Catalogue, file: Path | None, python: str | None, written_by: str | None) -> Affected:
    libraries = sorted({case.library for case in catalogue.cases})
    hidden = {name for case in catalogue.cases for name in case.declared.hides}
    names = {"python", *catalogue.matrix.subjects, *hidden}
    names |= {need.name for case in catalogue.cases for need in case.needs if need.specifier}
    has = installed.in_file(file, python) if file else installed.in_environment(names, python)
    renamed = catalogue.matrix.pypi_names
    versions = {renamed.get(name, name): one for name, one in has.versions.items() if renamed.get(name, name) in names}
    results = recorded_results(catalogue, [case for case in catalogue.cases if case.library in versions])
    known = {
        name: [*results.releases.get(name, ()), *subject.releases]
        for name, subject in catalogue.matrix.subjects.items()
    }
    versions = {name: _as_known(versions[name], known.get(name, ())) for name in sorted(versions)}
    picks = {name: ABSENT for name in hidden if has.is_whole and name not in has.vague} | versions
    picks |= {writer_of(name): _as_known(written_by, known[name]) for name in libraries if written_by}
    charts, clashes = charts_of(forms_of(results))
    groups: dict[Group, list[CaseStanding]] = {
        "affected": [],
        "depends": [],
        "distilled": [],
        "unknown": [],
        "clear": [],
    }
    told = set()
    for chart in charts:
        standing = chart.standing(picks)
        groups[standing.group].append(_described(chart, standing, picks))
        told |= {chart.form.info.library} if standing.group != "unknown" else set()
    no_record = {name: why for name, why in has.vague.items() if name in libraries}
    no_record |= {
        name: f"no case has an answer for {versions[name]} with these versions"
        for name in libraries
        if name in versions and name not in told
    }
    return Affected(
        origin=has.origin,
        versions=versions,
        cases=groups["affected"],
        depends=groups["depends"],
        distilled=groups["distilled"],
        cannot_tell=groups["unknown"],
        passes=groups["clear"],
        clashes=[
            one.text for one in clashes if (picks[one.library], picks.get(one.package)) == (one.release, one.version)
        ],
        no_record=no_record,
        libraries=libraries,
    )


def _as_known(version: str, known: Iterable[str]) -> str:
    """2.9 is 2.9.0, and 2.6.0+cpu is a build of 2.6.0."""
    with suppress(InvalidVersion):
        public = Version(Version(version).public)
        return next((one for one in known if Version(one) == public), version)
    return version


def _described(chart: Chart, standing: Standing, picks: Picks) -> CaseStanding:
    info = chart.form.info
    return CaseStanding(
        case=info.case,
        library=info.library,
        title=info.title,
        report=info.report,
        duplicates=info.duplicates,
        reason=standing.reason,
        verdicts=dict(standing.verdicts),
        remedies=list(standing.remedies),
        run_with={name: list(used) for name, used in standing.ran_with if name in picks and picks[name] not in used},
        run_for=coverage(chart.form),
        note=info.note,
    )
