"""`triage`: from a pasted report to its releases and its case."""

import msgspec

from repro.catalogue.cases import Catalogue
from repro.catalogue.matrix import Matrix
from repro.issues import case_match
from repro.issues.paste import lines_of
from repro.issues.places import Packages
from repro.issues.starter import Starter, starter
from repro.issues.tracebacks import parse
from repro.issues.versions import identify
from repro.packages.cache import Cache
from repro.workflows.recorded import recorded_summary

SIMILAR_LIMIT = 5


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

    @property
    def tells_something(self) -> bool:
        return bool(any(self.versions.values()) or self.cases or self.new_case)


def triage(text: str, catalogue: Catalogue, cache: Cache) -> Triage:
    matrix = catalogue.matrix
    packages = Packages(matrix.subjects)
    report = parse(lines_of(text), matrix.message_appendix)
    likenesses = case_match.compare(catalogue.cases, report.failures, text, packages)
    matches = [_described(likeness, matrix) for likeness in likenesses if likeness.is_match]
    similar = [likeness for likeness in likenesses if not likeness.is_match and not matches]
    findings = identify(report, packages, cache)
    return Triage(
        versions={name: found.versions for name, found in findings.items() if found.versions or not found.unread},
        cases=[match.case for match in matches],
        matches=matches,
        similar=[_described(likeness, matrix) for likeness in similar[:SIMILAR_LIMIT]],
        nearest={name: found.nearest for name, found in findings.items() if found.nearest and not found.unread},
        disagreeing=[name for name, found in findings.items() if found.disagree],
        unread={name: found.unread for name, found in findings.items() if found.unread},
        new_case=None if matches else starter(report.failures, findings, packages, matrix),
    )


def _described(likeness: case_match.Likeness, matrix: Matrix) -> KnownCase:
    summary = recorded_summary(matrix, likeness.forms)
    info = summary.info if summary else likeness.forms[0].info
    case = KnownCase(info.case, info.report, info.title, likeness.evidence, info.distilled, note=info.note)
    if summary:
        case.affected = f"{info.library} {summary.affected}"
        case.fix, case.workaround = summary.fix, summary.workaround
    return case
