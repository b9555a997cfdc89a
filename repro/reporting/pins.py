"""The versions that a cell ran with, in words."""

from collections.abc import Collection, Sequence

from repro.model.results import CellResult, Culprit

DIFFERENCES_SHOWN = 12


def in_words(cell: CellResult, left_out: Collection[str] = ()) -> str:
    return ", ".join(
        f"{name} {version}" for name, version in cell.pins.items() if name not in (cell.subject.name, *left_out)
    )


def differences(one: CellResult, other: CellResult) -> str:
    """All that differs between two cells' environments, besides their subjects."""
    before, after = (cell.pins | cell.dependencies for cell in (one, other))
    names = [name for name in before | after if name != one.subject.name and before.get(name) != after.get(name)]
    words = [f"{name} ({before.get(name, 'none')} to {after.get(name, 'none')})" for name in names]
    more = [f"{len(words) - DIFFERENCES_SHOWN} more"] if len(words) > DIFFERENCES_SHOWN else []
    return ", ".join(words[:DIFFERENCES_SHOWN] + more)


def cause_in_words(before: CellResult, after: CellResult, culprits: Sequence[Culprit]) -> str:
    """Whether the library or a dependency made the change. Empty if only the library differs."""
    changed, named = differences(before, after), [f"{one.package} ({one.before} to {one.after})" for one in culprits]
    if not culprits:
        return changed and f"The two also differ in {changed}, which may be the cause."
    if len(culprits) > 1:
        return f"It takes two changes: {' and '.join(named)}."
    if culprits[0].package == before.subject.name:
        return changed and f"The change is {before.subject.name}'s own, whatever else differs between the two."
    return f"The change is not {before.subject.name}'s: {named[0]} alone makes it."


def steps_in_words(culprits: Sequence[Culprit]) -> str:
    return " together with ".join(f"{one.package} {one.after[:12]} (after {one.before})" for one in culprits)
