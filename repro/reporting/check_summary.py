"""What the answer of `check` says, in the fields of an `Answer`."""

from collections import Counter

from repro.judging.comparison import Pair, tally
from repro.model.results import Subject
from repro.reporting import pins
from repro.reporting.answer import ROWS_SHOWN, Answer, failure_in
from repro.reporting.notices import counted
from repro.workflows.check import Comparison

_KINDS = {"release": "release", "commit": "commit", "tree": "working tree", "patch": "patched release"}


def summary_of(compared: Comparison, command: str) -> Answer:
    changed = [pair for pair in compared.others if pair.before and tally(pair.before) != tally(pair.after)]
    pairs = sorted([*compared.own, *changed], key=lambda pair: pair.change() in ("healthy", "unusable"))
    names = (f"{info.report} ({info.case})" if info.report else info.title or info.case for info in compared.evidence)
    more = [f"And {len(pairs) - ROWS_SHOWN} more cells."] if len(pairs) > ROWS_SHOWN else []
    return Answer(
        *compared.decision,
        evidence="; ".join(names) or "none",
        rows=[(pair.name, tally(pair.before), tally(pair.after)) for pair in pairs[:ROWS_SHOWN]],
        failures=_failures(compared, pairs),
        facts=_facts(compared),
        notes=more + _notes(compared),
        command=command,
    )


def _facts(compared: Comparison) -> list[tuple[str, str]]:
    facts = [
        (side, _described(subject)) for side, subject in (("base", compared.base), ("head", compared.head)) if subject
    ]
    for pair in [pair for pair in (*compared.own, *compared.others) if pair.before][:1]:
        facts.append(("versions", f"{pins.in_words(pair.before[0])} (stack {pair.before[0].stack})"))
        if changed := pins.differences(pair.before[0], pair.after[0]):
            facts.append(("the head changes", changed))
    return facts


def _failures(compared: Comparison, pairs: list[Pair]) -> list[tuple[str, str]]:
    """How the base fails, and how the head does if that is news."""
    before = [run for pair in compared.own for run in pair.before if run.verdict not in ("pass", "n/a")]
    after = [
        run for pair in pairs if pair.change() != "unusable" for run in pair.after if run.verdict not in ("pass", "n/a")
    ]
    base = min(before, key=lambda run: run.verdict != "bug", default=None)
    found = [("the failure on the base", failure_in(base))] if base else []
    return found + [
        ("the failure on the head", failure_in(run)) for run in after[:1] if not base or run.detail != base.detail
    ]


def _notes(compared: Comparison) -> list[str]:
    notes = []
    if compared.others:
        counts = Counter(pair.after[0].verdict for pair in compared.others).most_common()
        notes.append(f"The other tests and cases on the head: {', '.join(f'{n} {verdict}' for verdict, n in counts)}.")
    if compared.unreached:
        notes.append(f"Left out: {counted(len(compared.unreached), 'case')} that the change cannot reach.")
    if compared.decision.outcome == "closes" and any(
        info.title.endswith((".py", ".md", ".ipynb")) for info in compared.evidence
    ):
        notes.append("A script passes when it runs to its end, so only its own assertions show that the work was done.")
    return notes


def _described(subject: Subject) -> str:
    return f"{subject.name} {_KINDS[subject.kind]} {subject.id}"
