"""What a case imports. Runs in the old interpreter: Python 3.6, standard library only."""

from repro.api.declaration import case
from repro.api.events import report_exception, report_imports
from repro.api.steps import compare, refused, stopped_at, trigger
from repro.api.symptoms import Dies, Hangs, Raises, WrongValue

__all__ = [
    "Dies",
    "Hangs",
    "Raises",
    "WrongValue",
    "case",
    "compare",
    "refused",
    "report_exception",
    "report_imports",
    "stopped_at",
    "trigger",
]
