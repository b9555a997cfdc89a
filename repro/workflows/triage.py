"""Triages a report, and gives the answer as data and in words."""

import textwrap
from collections.abc import Iterator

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
from repro.support.text import inert
from repro.workflows.recorded import recorded_summary

WIDTH = 100
SIMILAR_LIMIT = 5
_EVIDENCE: dict[case_match.Evidence, str] = {
    "traceback": "the exception, its message and its place",
    "message": "the message alone, since the report has no traceback for it",
    "another place": "the same message, but the traceback does not pass through the case's place",
    "another message": "the same exception in the same place, but with another message",
    "common message": "the same message, but it has many causes, and there is no traceback",
    "interrupted": "it was interrupted where this case hangs",
}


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


class Answer(msgspec.Struct):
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


def triage(text: str, catalogue: Catalogue, cache: Cache) -> Answer:
    matrix = catalogue.matrix
    packages = Packages(matrix.subjects)
    report = parse(lines_of(text), matrix.message_appendix)
    likenesses = case_match.compare(catalogue.cases, report.failures, text, packages)
    matches = [_described(likeness, matrix) for likeness in likenesses if likeness.is_match]
    similar = [likeness for likeness in likenesses if not likeness.is_match and not matches]
    findings = identify(report, packages, cache)
    return Answer(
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


def in_words(answer: Answer) -> str:
    sections = [list(_version_lines(answer)), *(list(_case_lines("Known case", case)) for case in answer.matches)]
    if not answer.matches:
        sections.append(["No known case matches." if answer.tells_something else _nothing(answer)])
    sections += [list(_case_lines("Similar, not a match", case)) for case in answer.similar]
    paragraphs = ["\n".join(map(_wrapped, lines)) for lines in sections if lines]
    if new := answer.new_case:
        paragraphs.append(f"Save the reporter's script as bug.py, then try it:\n\n{new.command}")
        paragraphs.append(f"A case to start from (see docs/adding-a-case.md):\n\n{new.file.rstrip()}")
    return inert("\n\n".join(paragraphs))


def _version_lines(answer: Answer) -> Iterator[str]:
    if answer.versions or answer.unread:
        yield "Releases that fit the traceback"
    for name, versions in answer.versions.items():
        yield f"  {name}: {', '.join(versions) or 'no release fits. It is a checkout, or was edited.'}"
        if name in answer.nearest:
            yield f"    All files but one fit {', '.join(answer.nearest[name])}."
        if name in answer.disagreeing:
            yield "    No one release fits all the tracebacks. Each of these fits at least one."
    for name, reason in answer.unread.items():
        whose = "more may fit, since some" if name in answer.versions else "its"
        yield f"  {name}: {whose} versions could not be read."
        yield f"    {reason}"


def _case_lines(heading: str, case: KnownCase) -> Iterator[str]:
    yield f"{heading}: {case.case} ({case.report or 'no tracker'}{', distilled' * case.distilled})"
    yield f"  {case.title}"
    yield f"  evidence: {_EVIDENCE[case.evidence]}"
    if case.affected:
        yield f"  affected: {case.affected}"
        yield f"  fix: {case.fix}"
        yield f"  workaround: {case.workaround or 'none is proven'}"
    else:
        yield f"  fix: not known, since the record has no cell with this bug. See `repro run -k {case.case}`."
    if case.note:
        yield f"  note: {case.note}"


def _nothing(answer: Answer) -> str:
    if answer.unread:
        return "No known case matches, and no version could be read."
    if answer.versions:
        return "Nothing to go on: no release fits, and the traceback ends in no exception. Paste all of it."
    return (
        "Nothing to go on: no traceback through a package of the matrix, and no message that tells a known case. "
        "Ask the reporter for the whole traceback."
    )


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()))
    return textwrap.fill(
        line, WIDTH, subsequent_indent=indent + "  " * bool(indent), break_long_words=False, break_on_hyphens=False
    )
