"""A judgement: the verdict of one cell, with its reason."""

from typing import NamedTuple

from repro.model.results import Verdict


class Judgement(NamedTuple):
    verdict: Verdict
    detail: str = ""
    signature: str = ""
    advice: str = ""
    """What the user can pass to get an answer."""
    missing_module: str = ""
    python_too_old: bool = False
    """It failed on a part of the standard library that a newer Python has."""
