"""The versions that a cell ran with, in words."""

from collections.abc import Collection

from repro.model.results import CellResult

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
