"""The answer of `affected`, in words."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

from repro.reporting.notices import counted
from repro.support.text import inert
from repro.workflows.affected import Affected, CaseStanding

WIDTH = 100


def in_words(answer: Affected) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in answer.versions.items())
    sections = [
        [f"{answer.origin}: {versions or 'no version that the record knows'}"],
        answer.clashes,
        [f"Cannot tell for {name}: {why}." for name, why in answer.no_record.items()],
        _section("Affects you", answer.cases),
        _section("Depends on a version that is not given", answer.depends),
        _section("Shown in distilled form only", answer.distilled),
        _section(
            "Cannot tell, but your release has the bug with nearby versions",
            [one for one in answer.cannot_tell if one.remedies],
        ),
        _by_reason([one for one in answer.cannot_tell if not one.remedies]),
        [_conclusion(answer)],
    ]
    return inert("\n\n".join("\n".join(map(_wrapped, lines)) for lines in sections if lines))


def _section(title: str, cases: Sequence[CaseStanding]) -> list[str]:
    return [f"{title} ({len(cases)})", *(line for case in cases for line in _case_lines(case))] if cases else []


def _case_lines(case: CaseStanding) -> Iterator[str]:
    reports = ", ".join(filter(None, (case.report, *case.duplicates))) or "no tracker"
    yield f"  {case.case} ({case.library}; {reports})"
    yield f"    {case.title}"
    facts = {
        "why": case.reason,
        "seen for": case.verdicts.get("bug", ""),
        "run with": " and ".join(f"{name} {', '.join(used)}" for name, used in case.run_with.items()),
    }
    remedies = (("or" if place else "remedy", text) for place, text in enumerate(case.remedies))
    yield from (f"    {name}: {text}" for name, text in (*facts.items(), *remedies, ("note", case.note)) if text)


def _by_reason(cases: Sequence[CaseStanding]) -> list[str]:
    names = defaultdict(list)
    for case in cases:
        names[case.library, case.reason].append(case.case)
    lines = [f"  {library}: {reason}: {', '.join(alike)}" for (library, reason), alike in names.items()]
    return [f"Cannot tell ({len(cases)})", *lines] if cases else []


def _conclusion(answer: Affected) -> str:
    unsure = len(answer.depends) + len(answer.distilled) + len(answer.cannot_tell)
    if not (answer.cases or answer.passes or unsure or answer.no_record):
        return f"Cannot tell: it has none of the libraries that have cases, which are {', '.join(answer.libraries)}."
    beside = sum(bool(case.run_with) for case in answer.passes)
    return (
        f"{counted(len(answer.cases), 'recorded bug')}. Passing: {counted(len(answer.passes), 'case')}"
        + (f", {beside} of them run beside other versions than yours" if beside else "")
        + f". Cannot tell: {unsure}. Bugs that have no case are not counted."
    )


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 2)
    return textwrap.fill(line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
