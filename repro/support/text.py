"""Makes foreign text safe to show in a terminal or a CI log."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# GitHub Actions obeys "::name" at the start of a line, and "##[name]" anywhere in one.
_WORKFLOW_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[)", re.MULTILINE)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


def inert(text: str) -> str:
    """The text without colour codes, control characters and workflow commands."""
    text = _CONTROL.sub("\ufffd", _ESCAPE_SEQUENCE.sub("", text.replace("\r\n", "\n")))
    return _WORKFLOW_COMMAND.sub(lambda found: found[0] + " ", text)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)
