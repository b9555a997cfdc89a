"""`triage`: from a pasted report to its releases and its case."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import msgspec
from packaging.utils import canonicalize_name

from repro.catalogue.cases import Catalogue
from repro.catalogue.matrix import Matrix
from repro.issues import case_match
from repro.issues.paste import lines_of
from repro.issues.places import Packages
from repro.issues.starter import Starter, starter
from repro.issues.stated import on_the_index, stated_python, stated_versions
from repro.issues.tracebacks import parse
from repro.issues.versions import ReleaseMatch, identify
from repro.packages import index
from repro.packages.cache import Cache
from repro.sources.requirements import pip_installs
from repro.support.errors import ReproError
from repro.support.standard_library import STANDARD_MODULES
from repro.workflows.recorded import recorded_summary

SIMILAR_LIMIT = 5
NAME_LIMIT = 100


class KnownCase(msgspec.Struct):
    case: str
    report: str | None
    title: str
    evidence: case_match.Evidence
    distilled: bool = False
    affected: str = ""
    """Empty, as are `fix` and `workaround`, if the record does not show the bug."""
    fix: str = ""
    workaround: str = ""
    note: str = ""


class Triage(msgspec.Struct):
    versions: dict[str, list[str]]
    """Every release that fits. An empty list says that none does."""
    cases: list[str]
    matches: list[KnownCase]
    similar: list[KnownCase]
    nearest: dict[str, list[str]]
    disagreeing: list[str]
    unread: dict[str, str]
    new_case: Starter | None
    stated: dict[str, list[str]]
    python: str | None

    @property
    def tells_something(self) -> bool:
        return bool(any(self.versions.values()) or self.cases or self.new_case)


def triage(text: str, catalogue: Catalogue, cache: Cache) -> Triage:
    matrix = catalogue.matrix
    packages = Packages(matrix)
    report = parse(lines_of(text), matrix.message_appendix)
    likenesses = case_match.compare(catalogue.cases, report.failures, text, packages)
    matches = [_described(likeness, catalogue) for likeness in likenesses if likeness.is_match]
    similar = [likeness for likeness in likenesses if not likeness.is_match and not matches]
    findings = identify(report, packages, cache)
    stated = _stated(text, matrix, cache, findings)
    for name, versions in stated.items():
        if name in findings and (fitting := [one for one in findings[name].versions if one in versions]):
            findings[name] = replace(findings[name], versions=fitting)
    python = stated_python(matrix, text)
    likely = {name: ReleaseMatch(versions[:1]) for name, versions in stated.items() if name in findings}
    likely |= {name: found for name, found in findings.items() if found.likely or name not in likely}
    return Triage(
        stated=stated,
        python=python,
        versions={name: versions for name, versions in stated.items() if name not in findings}
        | {name: found.versions for name, found in findings.items() if found.versions or not found.unread},
        cases=[match.case for match in matches],
        matches=matches,
        similar=[_described(likeness, catalogue) for likeness in similar[:SIMILAR_LIMIT]],
        nearest={name: found.nearest for name, found in findings.items() if found.nearest and not found.unread},
        disagreeing=[name for name, found in findings.items() if found.disagree],
        unread={name: found.unread for name, found in findings.items() if found.unread},
        new_case=None if matches else starter(report.failures, likely, packages, matrix, python),
    )


def _stated(text: str, matrix: Matrix, cache: Cache, traced: Collection[str]) -> dict[str, list[str]]:
    """Of the packages that it imports, installs or passes through, and of those that the catalogue knows."""
    modules = set(re.findall(r"(?m)^\W{0,9}(?:import|from) ([A-Za-z]\w*)", text)) - STANDARD_MODULES
    names = [*traced, *matrix.subjects, *(need.name for need in pip_installs(text))]
    names += [*(matrix.package_of(module) or canonicalize_name(module) for module in sorted(modules)), *matrix.rules]
    found = {}
    for name in list(dict.fromkeys(names))[:NAME_LIMIT]:
        if stated := stated_versions(matrix, text, name):
            with suppress(ReproError):
                found[name] = on_the_index(stated, [one.version for one in index.recent_releases(cache, name)])
    return {name: versions for name, versions in found.items() if versions}


def _described(likeness: case_match.Likeness, catalogue: Catalogue) -> KnownCase:
    summary = recorded_summary(catalogue, likeness.forms)
    info = summary.info if summary else likeness.forms[0].info
    case = KnownCase(info.case, info.report, info.title, likeness.evidence, info.distilled, note=info.note)
    if summary:
        case.affected = f"{info.library} {summary.affected}"
        case.fix, case.workaround = summary.fix, summary.workaround
    return case
