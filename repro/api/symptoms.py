"""How a report's failure looks. A place is written `module:function`, and both halves take `*`."""

from fnmatch import fnmatchcase
from typing import NamedTuple, Union


class Raises(NamedTuple):
    """An exception of exactly this class, whose message matches and which passes through `inside`."""

    type: str
    message: str
    inside: str


class WrongValue(NamedTuple):
    """`compare()` saw the wrong value that the report describes."""

    description: str


class Hangs(NamedTuple):
    """The trigger has not returned after this many seconds, and a thread is in `inside`."""

    inside: str
    after: float = 3.0


class Dies(NamedTuple):
    """The process is killed by this signal, such as "SIGSEGV"."""

    signal: str


Symptom = Union[Raises, WrongValue, Hangs, Dies]


def is_place(pattern: str, module: str, function: str) -> bool:
    modules, _, functions = pattern.partition(":")
    return fnmatchcase(module, modules) and fnmatchcase(function, functions or "*")
