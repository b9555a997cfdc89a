"""What a reader must know before any answer: what the run covers, and what differs from the record."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, get_args

from repro.judging.forms import Form, subject_name
from repro.model.results import UNRECORDABLE, CellResult, Results, Verdict
from repro.reporting.pins import steps_in_words

NEWS_SHOWN = 10


class Difference(NamedTuple):
    cells: list[CellResult]
    change: str


def tally(results: Results) -> str:
    counts = Counter(cell.verdict for cell in results.cells if not cell.control)
    controls = Counter(cell.verdict == "pass" for cell in results.cells if cell.control)
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in get_args(Verdict) if counts[verdict]]
    if total := controls.total():
        parts.append(f"{controls[True]:,} of {counted(total, 'control')} passed")
    kind = "releases and pre-releases" if results.prereleases else "releases"
    return (
        ("From the record: " if results.is_the_record else "")
        + (f"With the newest {kind} of {results.as_of}: " if results.as_of else "")
        + f"{counted(len(results.cells), 'cell')} on {results.platform}"
        + (f": {', '.join(parts)}" if parts else "")
        + "."
    )


def warnings(results: Results) -> list[str]:
    found, counts = [], Counter(cell.verdict for cell in results.cells)
    if len(results.cells) < results.planned:
        found.append(f"This run is partial: {len(results.cells):,} of {results.planned:,} planned cells came back.")
    elif results.partial:
        found.append("This run is partial: some cells did not come back.")
    if results.shard:
        found.append(f"This is shard {results.shard} alone.")
    found += _good_news(results)
    if results.yanked:
        found.append(f"Yanked from the index, and run all the same: {', '.join(results.yanked)}.")
    if counts["flaky"]:
        found.append(f"Flaky: repeats disagreed in {counted(counts['flaky'], 'cell')}.")
    if counts["error"]:
        found.append(f"Error: the harness could not run {counted(counts['error'], 'cell')}.")
    return found


def leaves_out_releases(forms: Sequence[Form]) -> bool:
    """Whether a release that no line names may still be affected."""
    return any(
        not {subject.id for subject in form.subjects}.issuperset(form.history.known) or not form.history.known
        for form in forms
    )


def differences(forms: Sequence[Form]) -> list[Difference]:
    """The cells that fail the run. Those of one case that changed in the same way are told once."""
    groups: dict[tuple[str, str], list[CellResult]] = defaultdict(list)
    for form in forms:
        for cell in form.cells:
            # A script has no record, and any verdict on it is an answer.
            answered = form.is_script and cell.expected is None and cell.verdict not in UNRECORDABLE
            if cell.surprising and not answered:
                groups[cell.case, _change(cell)].append(cell)
    return [Difference(cells, change) for (_, change), cells in groups.items()]


def differences_title(found: Sequence[Difference]) -> str:
    count = sum(len(difference.cells) for difference in found)
    return f"{counted(count, 'cell')} {'differs' if count == 1 else 'differ'} from the record"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def blame_in(cell: CellResult) -> str:
    return f" It changed with {steps_in_words(cell.culprits)}." if cell.culprits else ""


def _good_news(results: Results) -> list[str]:
    left = {(cell.case, cell.subject) for cell in results.cells if cell.verdict == "bug"}
    gone = {(cell.case, cell.subject): cell.inherited_from for cell in results.cells if cell.is_good_news}
    culprits = {(cell.case, cell.subject): cell for cell in results.cells if cell.is_good_news and cell.culprits}
    lines = [
        f"Good news: {case} was bug on {release}, and "
        f"{'some of its cells pass' if (case, subject) in left else 'passes'} on {subject_name(subject)}."
        + (blame_in(culprits[case, subject]) if (case, subject) in culprits else "")
        for (case, subject), release in gone.items()
    ]
    more = [f"And {len(lines) - NEWS_SHOWN} more are gone."] if len(lines) > NEWS_SHOWN else []
    return lines[:NEWS_SHOWN] + more


def _change(cell: CellResult) -> str:
    now = _outcome(cell.verdict, cell.signature)
    if cell.expected is None:
        return f"not recorded, now {now}"
    before = _outcome(cell.expected, cell.expected_signature)
    if not cell.inherited_from:
        return f"recorded {before}, now {now}"
    alarm = "The bug is back: " if (before, now) == ("pass", "bug") else ""
    return f"{alarm}{cell.inherited_from} was {before}, now {now}"


def _outcome(verdict: str, signature: str) -> str:
    return f"{verdict} ({signature})" if signature else verdict
