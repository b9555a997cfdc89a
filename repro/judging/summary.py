"""Answers "am I affected, and what do I do?" for each case form. It claims only what cells have shown."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from repro.judging.forms import Form, Spot, axis_name, forms_of
from repro.judging.history import History
from repro.model.results import WRITER, CaseInfo, Results, Subject, Verdict

NO_FIX = "no release has the fix"
# With more, the grid is easier to read than the sentence.
_MOST_CLAUSES = 3

Status = Literal["fixed", "open", "unsettled", "distilled", "unseen", "not run"]
_Verdicts = dict[Subject, dict[Spot, set[Verdict]]]


@dataclass(frozen=True)
class Summary:
    info: CaseInfo
    status: Status
    affected: str
    """Versions of `info.library`, such as "2.5.0 to 2.10.2" or "2.4.0 with helper 0.11.0"."""
    fix: str
    workaround: str
    """Empty unless its control passed wherever the bug showed."""

    @property
    def shows_bug(self) -> bool:
        return self.status not in ("unseen", "not run")


def summarize(results: Results) -> list[Summary]:
    return [summary_of(form) for form in forms_of(results)]


def summary_of(form: Form) -> Summary:
    verdicts: _Verdicts = {subject: {} for subject in form.subjects}
    for cell in form.trials:
        verdicts[cell.subject].setdefault(form.spot(cell), set()).add(cell.verdict)
    failed = {
        subject: spots
        for subject in verdicts
        if (spots := {at for at, seen in verdicts[subject].items() if "bug" in seen})
    }
    if not failed:
        return _without_bug(form)
    proven = {(cell.subject, form.spot(cell)) for cell in form.cells if cell.control and cell.verdict == "pass"}
    works = all((subject, spot) in proven for subject, spots in failed.items() for spot in spots)
    status, fix = _fix(form, verdicts, failed)
    return Summary(form.info, status, _affected(form, verdicts, failed), fix, (form.info.workaround if works else ""))


def _without_bug(form: Form) -> Summary:
    ran = [cell for cell in form.trials if cell.verdict != "n/a"]
    if not ran:
        affected = f"n/a on {form.named(form.subjects)}" if form.trials else "not run"
        return Summary(form.info, "not run", affected, "fix not known", "")
    unclear = sorted({cell.verdict for cell in ran} - {"pass"})
    if passed := dict.fromkeys(cell.subject for cell in ran if cell.verdict == "pass"):
        affected = f"none seen; passes on {form.named(passed)}" + (
            f"; some cells are {' or '.join(unclear)}" if unclear else ""
        )
    else:
        affected = f"not known; every cell is {' or '.join(unclear)}"
    return Summary(form.info, "unseen", affected, "fix not known", "")


def _affected(form: Form, verdicts: _Verdicts, failed: dict[Subject, set[Spot]]) -> str:
    """Subjects that fail under the same conditions share a clause."""
    tried = [spot for subject in failed for spot, seen in verdicts[subject].items() if seen != {"n/a"}]
    everywhere = [{spot[place] for spot in tried} for place in range(len(form.axes) + 1)]
    clauses: dict[tuple[tuple[str, frozenset[str]], ...], list[Subject]] = defaultdict(list)
    for subject, spots in failed.items():
        values = ((axis, place, frozenset(spot[place] for spot in spots)) for place, axis in enumerate(form.axes, 1))
        clauses[tuple((axis, some) for axis, place, some in values if some != everywhere[place])].append(subject)
    if len(clauses) > _MOST_CLAUSES:
        deciding = {axis for conditions in clauses for axis, _ in conditions}
        text = f"{form.named(failed)}, depending on {' and '.join(axis for axis in form.axes if axis in deciding)}"
    else:
        text = "; ".join(_clause(form, subjects, conditions) for conditions, subjects in clauses.items())
    variants = {spot[0] for spots in failed.values() for spot in spots}
    return text if variants == everywhere[0] else f"{text} (seen for {', '.join(sorted(variants))})"


def _clause(form: Form, subjects: list[Subject], conditions: Iterable[tuple[str, frozenset[str]]]) -> str:
    needs = " and ".join(f"{axis_name(axis)} {form.history_of(axis).in_words(values)}" for axis, values in conditions)
    return form.named(subjects) + (f" with {needs}" if needs else "")


def _fix(form: Form, verdicts: _Verdicts, failed: dict[Subject, set[Spot]]) -> tuple[Status, str]:
    if form.info.distilled:
        return "distilled", "distilled: no fix to name"
    releases = [subject for subject in failed if subject.kind == "release"]
    spots = failed[releases[-1]] if releases else set().union(*failed.values())
    sources = [subject for subject in verdicts if subject.kind != "release" and subject not in failed]
    cured = form.named(source for source in sources if _state(form, verdicts, source, spots) == "pass")
    if not releases:
        return "unsettled", f"passes on {cured}" if cured else "fix not known"
    status, text = _released_fix(form, verdicts, releases, spots)
    return status, text + (f"; passes on {cured}" if cured else "")


def _released_fix(form: Form, verdicts: _Verdicts, failed: list[Subject], spots: set[Spot]) -> tuple[Status, str]:
    """What the releases after the last failing one do at the spots where it failed."""
    last, history = failed[-1], form.history
    run = [subject.id for subject in verdicts if subject.kind == "release"]
    complete = history.has(run)
    line = history.known if complete else run
    states: dict[str, list[str]] = defaultdict(list)
    for version in line[line.index(last.id) + 1 :]:
        state = _state(form, verdicts, Subject("release", last.name, version), spots)
        if state == "pass":
            if complete and history.is_whole and not states:
                return "fixed", f"fixed in {version}"
            return "unsettled", f"passes in {version}" + (f"; {_told(states, history)}" if states else "")
        states[state].append(version)
    if complete and set(states) <= {"n/a"}:
        if form.is_script or not history.is_whole:
            # For a script, n/a means that a release could not be installed, and it may have the fix.
            return "unsettled", f"still fails in {last.id}, the newest that ran"
        # A newer release may well write good files.
        text = NO_FIX + (
            " for these files" if WRITER in form.axes and all(spot[-1] != last.id for spot in spots) else ""
        )
        if returned := _return(form, verdicts, failed, spots):
            text = f"came back in {returned}; no later release has the fix"
        return "open", text + (f"; {_told(states, history)}" if states else "")
    if set(states) == {"not run"}:
        return "unsettled", "later releases were not run"
    return "unsettled", "fix not known" + (f"; {_told(states, history)}" if states else "")


def _return(form: Form, verdicts: _Verdicts, failed: list[Subject], spots: set[Spot]) -> str:
    """The release that broke it again, if one between the first and the last failure had the fix."""
    failing, returned, broken, mended = set(failed), "", False, False
    for subject in form.subjects[: form.subjects.index(failed[-1]) + 1]:
        if subject in failing:
            returned = subject.id if mended else returned
            broken, mended = broken or any("bug" in verdicts[subject].get(spot, ()) for spot in spots), False
        elif broken and _state(form, verdicts, subject, spots) == "pass":
            mended = True
    return returned


def _state(form: Form, verdicts: _Verdicts, subject: Subject, spots: set[Spot]) -> str:
    if subject in form.outside:
        return "n/a"
    ran = verdicts.get(subject, {})
    seen: set[str] = {verdict for spot, found in ran.items() if spot in spots for verdict in found}
    if not all(spot in ran for spot in spots):
        seen.add("not run")
    return " or ".join(sorted(seen)) if len(seen) == 1 or "pass" not in seen else _partly(seen)


def _partly(seen: set[str]) -> str:
    return f"partly pass, partly {' or '.join(sorted(seen - {'pass'}))}"


def _told(states: dict[str, list[str]], history: History) -> str:
    return "; ".join(f"{state} on {history.in_words(versions)}" for state, versions in states.items())
