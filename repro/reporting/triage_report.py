"""The answer of `triage`, in words."""

import textwrap
from collections.abc import Iterator

from repro.issues import case_match
from repro.support.text import inert
from repro.workflows.triage import KnownCase, Triage

WIDTH = 100
_EVIDENCE: dict[case_match.Evidence, str] = {
    "traceback": "the exception, its message and its place",
    "message": "the message alone, since the report has no traceback for it",
    "another place": "the same message, but the traceback does not pass through the case's place",
    "another message": "the same exception in the same place, but with another message",
    "common message": "the same message, but it has many causes, and there is no traceback",
    "interrupted": "it was interrupted where this case hangs",
}


def in_words(answer: Triage) -> str:
    sections = [list(_version_lines(answer)), *(list(_case_lines("Known case", case)) for case in answer.matches)]
    if not answer.matches:
        sections.append(["No known case matches." if answer.tells_something else _nothing(answer)])
    sections += [list(_case_lines("Similar, not a match", case)) for case in answer.similar]
    paragraphs = ["\n".join(map(_wrapped, lines)) for lines in sections if lines]
    if new := answer.new_case:
        paragraphs.append(f"`repro try` runs the report's own code. For a script of yours, bug.py:\n\n{new.command}")
        paragraphs.append(f"A case to start from (see docs/adding-a-case.md):\n\n{new.file.rstrip()}")
    return inert("\n\n".join(paragraphs))


def _version_lines(answer: Triage) -> Iterator[str]:
    if answer.versions or answer.unread:
        yield "Releases that fit the report"
    for name, versions in answer.versions.items():
        yield f"  {name}: {', '.join(versions) or 'no release fits. It is a checkout, or was edited.'}"
        if name in answer.stated:
            yield f"    The report states {', '.join(answer.stated[name])}."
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


def _nothing(answer: Triage) -> str:
    if answer.unread:
        return "No known case matches, and no version could be read."
    if answer.versions:
        return "Nothing to go on: no release fits, and the traceback ends in no exception. Paste all of it."
    return (
        "Nothing to go on: no traceback through a package of the index, no version, and no message that tells a known "
        "case. Ask the reporter for the whole traceback."
    )


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()))
    return textwrap.fill(
        line, WIDTH, subsequent_indent=indent + ("  " if indent else ""), break_long_words=False, break_on_hyphens=False
    )
