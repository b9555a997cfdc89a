"""A bisection in words."""

from collections.abc import Sequence

from repro.judging.comparison import tally
from repro.judging.repeats import most_telling
from repro.model.results import Culprit
from repro.reporting.pins import cause_in_words, steps_in_words
from repro.support.text import one_line
from repro.workflows.bisect import Finding

POINTS_SHOWN = 10


def exit_code(finding: Finding) -> int:
    status, _, boundary, _ = finding.bisection
    if finding.is_over_time:
        return 0 if finding.culprits else 3
    return 1 if status == "equal ends" else 0 if status == "confirmed" and boundary and not boundary.hidden_by else 3


def terminal(finding: Finding) -> str:
    return "\n".join(map(one_line, _lines(finding)))


def _lines(finding: Finding) -> list[str]:
    (status, line, boundary, was_fixed), named = finding.bisection, finding.name_of

    def told(point: str) -> str:
        runs = finding.runs.get(point)
        if not runs:
            return "it installs the same code as one that was run"
        run = most_telling(runs)
        advice = "" if finding.is_over_time else run.advice
        return f"{tally(runs)} on {run.stack}" + (f": {run.detail[:160]} {advice}".rstrip() if run.detail else "")

    if status == "unusable":
        points = [f"{named(point)}: {told(point)}" for point in [*finding.runs][:POINTS_SHOWN]]
        return ["Cannot tell: fewer than two of them are pass or bug.", *points]
    if boundary is None:
        verdict = most_telling(finding.runs[line[0]]).verdict if line[0] in finding.runs else "alike"
        lines = [f"Both ends are {'pass' if was_fixed else verdict}: {named(line[0])} and {named(line[-1])}."]
        lines += [f"{line[0]}: {told(line[0])}"] if verdict in ("other", "blocked") else []
        unusable = [point for point, runs in finding.runs.items() if point not in line and runs[0].verdict != "n/a"]
        lines += [
            f"Those that were run beyond them cannot be judged, as {named(point)}: {told(point)}"
            for point in unusable[:1]
        ]
        return [*lines, "Some bugs live in one release only; `repro try` runs them all."]
    before, after, hidden_by = boundary
    sides = [
        f"before: {before}: {told(before)}",
        *(f"between: {point}: {told(point)}" for point in hidden_by[:POINTS_SHOWN]),
        f"after: {after}: {told(after)}",
    ]
    if status == "unconfirmed":
        return ["Cannot tell: the bug is intermittent, and repeats did not confirm where the search ended.", *sides]
    event = "goes away" if was_fixed else "appears"
    lines = [
        f"The bug {event} after {named(before)}, by {named(after)} at the latest; those between cannot be judged."
        if hidden_by
        else f"The bug {event} with {named(after)}.",
        *sides,
    ]
    ends = finding.runs[before][0], finding.runs[after][0]
    if finding.is_over_time and finding.culprits:
        lines[0] = _by_whom(finding.culprits, event, after)
    elif cause := cause_in_words(*ends, finding.culprits):
        lines.append(cause)
    if not finding.is_over_time and finding.point_count > len(finding.runs):
        lines.append(f"It is not necessarily the only change: {len(finding.runs)} of {finding.point_count} were run.")
    return lines


def _by_whom(culprits: Sequence[Culprit], event: str, day: str) -> str:
    last = culprits[-1]
    pin = f"{last.package}>={last.after}" if event == "goes away" else f"{last.package}<{last.after}"
    both = "It takes both; " if len(culprits) > 1 else ""
    return f"The bug {event} on {day}, with {steps_in_words(culprits)}. {both}{pin} avoids it."
