"""What the answer of `try` says about an issue, in the fields of an `Answer`."""

from collections.abc import Sequence

from packaging.version import Version

from repro.judging.repeats import most_telling
from repro.model.results import CellResult
from repro.reporting import pins
from repro.reporting.answer import ROWS_SHOWN, Answer, failure_in
from repro.workflows.printing import Printed
lazy from repro.workflows.following import Followed

PRINTED_LINES = 12


def summary_of(found: Followed, command: str) -> Answer:
    by_release: dict[str, list[CellResult]] = {}
    for cell in sorted(found.results.cells, key=lambda cell: Version(cell.subject.id)):
        by_release.setdefault(cell.subject.id, []).extend([] if cell.control else [cell])
    cells = {version: most_telling(runs) for version, runs in by_release.items() if runs}
    shown, edits = cells.get(found.reproduced_on or ""), found.draft.edits if found.draft else ()
    first = shown or cells.get(found.reporters_release or "") or next(iter(cells.values()), None)
    versions = [("versions", f"{found.library} {first.subject.id}, {pins.in_words(first)}")] if first else []
    asking = ["To ask the reporter:", *found.questions] if found.questions else []
    return Answer(
        "reproduced" if shown else "not reproduced",
        " ".join([*(_sentences(found, cells) if shown else []), *asking]),
        evidence=("the reporter's code" if found.draft else "its case") if cells else "none",
        rows=[(version, cells[version].verdict, cells[version].detail[:120]) for version in _telling(found, cells)],
        failures=[
            *([("the failure", failure_in(shown))] if shown and not found.printed else []),
            *printed_blocks(found.printed),
            *([("the code that ran", found.draft.code.rstrip())] if found.draft and edits else []),
        ],
        facts=[*versions, *([("edits to the code", "; ".join(edits))] if edits else [])],
        notes=[],
        command=command,
        columns=("release", "verdict", ""),
    )


def printed_blocks(groups: Sequence[Printed]) -> list[tuple[str, str]]:
    """Each from the first line in which they differ."""
    rows = zip(*(group.lines for group in groups), strict=False)
    start = next((place for place, lines in enumerate(rows) if len(set(lines)) > 1), 0)
    start = 0 if all(len(group.lines) <= PRINTED_LINES for group in groups) else start
    return [
        (f"on {', '.join(group.releases)} it prints", "\n".join(group.lines[start:][:PRINTED_LINES]) or "(nothing)")
        for group in groups
    ]


def _sentences(found: Followed, cells: dict[str, CellResult]) -> list[str]:
    own, first, fixed = found.reporters_release, found.reproduced_on, found.fixed_in
    sentences = [f"It shows on {found.library} {first}."]
    if own and own != first:
        states = {"pass": "does not", "bug": "does too"}
        state = states.get(cells[own].verdict, "cannot be judged") if own in cells else "does not"
        sentences.append(f"On {own}, which the reporter seems to have, it {state}.")
    if fixed:
        before = [version for version in cells if Version(version) < Version(fixed)]
        last = next(version for version in reversed(before) if cells[version].verdict == "bug")
        is_the_librarys = not found.culprits or any(one.package == found.library for one in found.culprits)
        event = "It is fixed in" if is_the_librarys and not found.was_gone_already else "It passes from"
        event = "It prints something else from" if found.printed else event
        sentences.append(
            f"{event} {fixed}"
            + ("." if last == before[-1] else f" at the latest; those after {last} cannot be judged.")
        )
        sentences += filter(None, [pins.cause_in_words(cells[last], cells[fixed], found.culprits)])
        sentences += ["Their failure may have another cause, and not be fixed."] if found.was_gone_already else []
    elif (last := [one for one in cells if cells[one].verdict == "bug"][-1]) != found.newest:
        # Many a fix is a clearer exception, which is no `pass`.
        sentences += [f"The last that was seen to have it is {last}."] if last != first else []
        after = next((one for one in cells if Version(one) > Version(last)), None)
        if after and after != found.newest and cells[after].verdict == "other":
            sentences.append(
                f"The next that was run, {after}, ends otherwise: {cells[after].detail[:200].rstrip('.')}."
            )
    if found.newest and (newest := cells.get(found.newest)):
        states = {"bug": "has it again" if fixed else "still has it", "pass": "passes"}
        state = states.get(newest.verdict, f"cannot be judged: {newest.detail[:200].rstrip('.')}")
        sentences.append(f"The newest, {found.newest}, {state}.")
    return sentences


def _telling(found: Followed, cells: dict[str, CellResult]) -> list[str]:
    """All, or else the ends and those where the verdict changes."""
    versions = list(cells)
    verdicts = [None, *(cell.verdict for cell in cells.values()), None]
    return [
        version
        for place, version in enumerate(versions)
        if len(versions) <= ROWS_SHOWN or len(set(verdicts[place : place + 3])) > 1 or version == found.reproduced_on
    ]
