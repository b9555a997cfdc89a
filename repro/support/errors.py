"""Failures that are told to the user in one line: the cause, then the next step."""

lazy import difflib


class ReproError(Exception):
    exit_code = 3


class NothingToRun(ReproError):
    pass


class UsageError(ReproError):
    """The command line or one of the user's files is wrong."""

    exit_code = 2


class HarnessError(ReproError):
    """The harness could not do its work. It says nothing about the library."""


class UnknownPackage(UsageError):
    pass


class Unsuitable(ReproError):
    """These packages cannot be installed together here. Another Python or stack may do."""


class NoFile(Unsuitable):
    """No release that is asked for is to be had for this Python."""

    def __init__(self, package: str, message: str) -> None:
        super().__init__(message)
        self.package = package


class BuildFailed(Unsuitable):
    """Unlike a conflict between versions, this may be different on another backend or another day."""


def near_matches(word: str, choices: list[str]) -> str:
    """A sentence to append to "unknown ..." messages; empty if nothing is close."""

    close = difflib.get_close_matches(word, choices, n=3, cutoff=0.6)
    close = close or [choice for choice in choices if word and word in choice][:3]
    return f" Did you mean {' or '.join(close)}?" if close else ""
