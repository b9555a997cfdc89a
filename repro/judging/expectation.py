"""What is expected of a cell: its own record, or that of the nearest earlier release."""

from collections.abc import Sequence
from typing import NamedTuple

from repro.model.results import Verdict


class Expectation(NamedTuple):
    verdict: Verdict
    signature: str = ""
    release: str = ""
    """The release that it is inherited from."""
    python: str = ""
    """The one that it ran on there."""


def inherited(verdict: Verdict, earlier: Sequence[Expectation]) -> Expectation | None:
    """`earlier` is the cell's record on earlier releases, nearest first.

    A release on which the cell could not be judged says nothing about whether the bug was there."""
    applied = [known for known in earlier if known.verdict != "n/a"]
    telling = [known for known in applied if known.verdict in ("pass", "bug")]
    return next(iter(telling if verdict in ("pass", "bug") else applied), None)
