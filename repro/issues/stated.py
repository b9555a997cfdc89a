"""The versions that a report states: in a sentence, a list, a `pip install` or a path."""

import re
from collections.abc import Sequence

from packaging.version import Version

from repro.catalogue.matrix import Matrix

_VERSION = r"v?(\d+(?:\.\d+)+(?:(?:a|b|rc|\.post|\.dev)\d+)?)"
_WORDS = "versions?|ver|is|of|was|installed|__version__"
_BETWEEN = r"[ \t:=({`*'\"|,.-]|\n(?=\W{0,9}version|\s*\d[\w.]*\s*$)"
_PYTHON_IN_A_PATH = re.compile(r"(?i)[/\\.]python[.-]?(3)\.?(\d\d?)(?!\d)")
_UNNAMED = re.compile(
    rf"(?im)(?:^\W{{0,9}}(?:(?:library|package) )?|\b(?:installed|using) (?:the )?)version\W{{0,9}}{_VERSION}"
)


def stated_versions(matrix: Matrix, text: str, package: str) -> list[str]:
    """Those on a line of their own come first: a sentence may tell of a version that works."""
    names = [package, *matrix.modules_of(package), *(matrix.rules[package].aliases if package in matrix.rules else ())]
    spelt = "|".join("[-_ ]?".join(map(re.escape, re.split("[-_ ]", name))) for name in names)
    filler = rf"(?:{_BETWEEN}|\b(?:{_WORDS})\b)"
    pattern = re.compile(rf"(?im)(?<![\w-])(?:{spelt})(?:\[[\w, -]{{1,80}}\])?{filler}{{0,60}}?{_VERSION}")

    def is_in_a_sentence(found: re.Match[str]) -> bool:
        before, after = text[max(0, found.start() - 40) : found.start()], text[found.end() : found.end() + 40]
        return len(before.rpartition("\n")[2] + after.partition("\n")[0]) > 25

    return list(dict.fromkeys(found[1] for found in sorted(pattern.finditer(text), key=is_in_a_sentence)))


def unnamed_versions(text: str) -> list[str]:
    """As under a form's heading "Version"."""
    return _UNNAMED.findall(text)


def stated_python(matrix: Matrix, text: str) -> str | None:
    """The nearest that can be run. A traceback's paths are surer than the reporter's word."""
    found = [".".join(parts) for parts in _PYTHON_IN_A_PATH.findall(text)] + stated_versions(matrix, text, "python")
    minors = [int(version.split(".")[1][:2]) for version in found if re.match(r"3\.\d\d?(\.|$)", version)]
    return min(matrix.bare_stacks, key=lambda one: abs(int(one[2:]) - minors[0])) if minors else None


def on_the_index(stated: Sequence[str], offered: Sequence[str]) -> list[str]:
    """A version such as 0.26 stands for the last release of its series, unless a release is written just so."""

    def meant(version: str) -> list[str]:
        series = [one for one in offered if one.startswith(f"{version}.") and not Version(one).is_prerelease]
        return (
            [version]
            if version in offered
            else series[-1:] or [one for one in offered if Version(one) == Version(version)]
        )

    return list(dict.fromkeys(one for version in stated for one in meant(version)))
