"""Requirements as users give them: in a flag, or in a file that pip or a person wrote."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from repro.model.constraints import exact_version, parsed
from repro.support import files, progress
from repro.support.errors import UsageError

FILE_LIMIT = 2**20
# A row of `pip list` or `conda list`, or a line of `conda list --export`.
_ROW = re.compile(r"([A-Za-z0-9][\w.-]*)(?:\s+|=(?!=))(\d[^\s=]*)(?:[\s=].*)?")
_HEADING = re.compile(r"Package\s+Version.*|[- ]+")
_LOCAL_PART = re.compile(r"(==\s*[\w.!]+)\+[\w.]+")
# `name @ address`, `address#egg=name`, or a row of `pip list` that ends in a folder.
_ELSEWHERE = re.compile(
    r"(?m)^[ \t]*(?:(\w[\w.-]*)(?:(?:\[[^]\n]*\])? *@| +\d\S* +(?:/|[A-Za-z]:\\)(?!.*-packages))"
    r"|[^#\s][^#\n]*#egg=([\w.-]+))"
)
_PIP_INSTALL = re.compile(r"\bpip3? install +([^\n&|;`#]{1,1000})")
_AFTER_WORDS = re.compile(r"(?i)(?<![-\w])(?!(sudo|uv|run|then|do) $)[a-z]+,? $")
_WORDS_FOLLOW = re.compile(r" (an?|and|as|but|for|from|in|is|it|on|or|so|the|then|to|was|which|with) .*")
_TAKES_A_VALUE = re.compile(
    r"-[cefirt]|--(.*(url|links|host|binary|version)|constraint|editable|requirement|target|group)"
)


def requirement(text: str, place: str) -> Requirement:
    try:
        need = parsed(text)
    except InvalidRequirement:
        need = None
    if need is None or need.url:
        raise UsageError(f'{place}: {text!r} is not a requirement. Write it like "name>=2.6".')
    return need


def pip_installs(text: str) -> list[Requirement]:
    """What the `pip install` commands in the text name on the index. Most words of a sentence are packages too."""
    found, text = [], text.replace("\\\n", " ")
    for command in _PIP_INSTALL.finditer(text):
        is_in_a_sentence = _AFTER_WORDS.search(text[max(0, command.start() - 40) : command.start()])
        arguments = _WORDS_FOLLOW.sub("", f" {command[1]}")
        words = [word.strip("\"'") for word in re.findall(r""""[^"]*"|'[^']*'|\S+""", arguments)]
        for before, word in pairwise(["", *words]):
            with suppress(InvalidRequirement):
                if not _TAKES_A_VALUE.fullmatch(before) and not re.search(r"\.(txt|whl|gz|zip)$|@", word):
                    need = parsed(word)
                    found += [need] if need.specifier or need.extras or not is_in_a_sentence else []
    return found


def from_elsewhere(path: Path) -> set[str]:
    """The packages that the file takes from a folder or an address. Their versions name no release."""
    return {canonicalize_name(one or other) for one, other in _ELSEWHERE.findall(files.read_text(path, FILE_LIMIT))}


def read_requirements(path: Path) -> tuple[list[str], list[str]]:
    """The exact versions, and the other requirements. Markers stay on both."""
    pins: list[str] = []
    others: list[str] = []
    text = files.read_text(path, FILE_LIMIT)
    for number, line in enumerate(text.splitlines(), 1):
        # Options such as --hash follow a requirement, often on lines of their own.
        entry = re.sub(r"(^|\s)(#|--hash).*|\\\s*$", "", line).strip()
        # conda's own packages start with an underscore.
        if not entry or entry.startswith("_") or _HEADING.fullmatch(entry):
            continue
        if row := _ROW.fullmatch(entry):
            entry = f"{row[1]}=={row[2]}"
        if entry.startswith("-") or "@" in entry or "://" in entry:
            progress.say(f"{path}:{number} is left out: it names no release")
            continue
        try:
            need = requirement(_LOCAL_PART.sub(r"\1", entry), f"{path}:{number}")
        except UsageError:
            if not re.fullmatch(r"[\w.-]+===?\S+", entry):
                raise
            progress.say(f"{path}:{number} is left out: {entry} has no valid version")
            continue
        if any(spec.operator == "===" for spec in need.specifier):
            progress.say(f"{path}:{number} is left out: {entry} has no valid version")
        else:
            (pins if exact_version(need) else others).append(str(need))
    if not pins and not others:
        raise UsageError(f"{path} names no package. Make it again with `pip freeze`.")
    return pins, others
