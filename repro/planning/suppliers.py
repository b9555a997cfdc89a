"""Finds what to add for a module that is missing. Only a declaration or the catalogue counts, never a guess."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from repro.catalogue.matrix import Matrix
from repro.model.constraints import parsed
from repro.packages.declarations import Declarations, applying, without_marker
from repro.packages.offer import IndexOffer
from repro.support.parallel import in_parallel

# A larger extra is a catch-all, with packages that take minutes, or that download data under a licence.
WHOLE_EXTRA = 4
# Up to this one, `python -m venv` installed setuptools.
LAST_PYTHON_WITH_IMPLIED = (3, 11)
_FOR_DEVELOPERS = re.compile(r"(?i)dev|test|doc|lint|typ(e|ing)|bench|check|build")
# These only report, lint or spread a run, and some no longer install.
_IDLE_PLUGINS = re.compile(
    r"pytest-(cov|xdist|sugar|html|runner|mypy.*|flake8|pylint|black|pep8|ruff|randomly|random-order|notebook"
    r"|markdown-docs|codeblocks|testmon|split|github-actions.*)"
)


class Holders(NamedTuple):
    """Whose declarations may name it."""

    subject: str
    declared: Declarations
    dependencies: Mapping[str, Declarations]
    for_tests: Sequence[str]


def suppliers(
    matrix: Matrix, offer: IndexOffer, module: str, holders: Holders, looks_inside: bool
) -> Iterator[list[str]]:
    """Lists of requirements, the best first. `looks_inside` also opens the wheels of the subject's extras."""
    python, top = offer.request.python, module.partition(".")[0].lower()
    own = _extras(holders.subject, holders.declared, python)
    groups = [
        own[extra] for extra in sorted(own, key=lambda extra: (bool(_FOR_DEVELOPERS.search(extra)), len(own[extra])))
    ]
    groups += [[without_marker(need)] for need in applying(holders.for_tests, python)]
    theirs = [
        [need]
        for name, declared in holders.dependencies.items()
        for extra, needs in _extras(name, declared, python).items()
        if not _FOR_DEVELOPERS.search(extra)
        for need in needs
    ]
    named = {
        need
        for needs in groups + theirs
        for need in needs
        if top in map(str.lower, matrix.modules_of(parsed(need).name))
    }
    if not named and looks_inside:
        unnamed = list({need for needs in groups for need in needs})
        held = zip(unnamed, in_parallel(offer.modules_in, unnamed), strict=True)
        named = {need for need, modules in held if any(_overlap(module, other) for other in modules)}
    if group := next((needs for needs in groups + theirs if named.intersection(needs)), None):
        if 1 < len(group) <= WHOLE_EXTRA:
            yield group
        yield [need for need in group if need in named][:1]
    if tuple(map(int, python.split("."))) <= LAST_PYTHON_WITH_IMPLIED:
        yield from ([name] for name, rule in matrix.rules.items() if rule.implied and module in rule.modules)


def test_tools(holders: Holders, python: str) -> list[str]:
    """pytest and its plugins, as the project declares them."""
    extras = _extras(holders.subject, holders.declared, python).values()
    texts = [*map(without_marker, applying(holders.for_tests, python)), *(need for needs in extras for need in needs)]
    declared = {parsed(text).name: text for text in reversed(texts)}
    return [
        text for name, text in declared.items() if re.match(r"pytest(-|$)", name) and not _IDLE_PLUGINS.fullmatch(name)
    ]


def _extras(name: str, declared: Declarations, python: str) -> dict[str, list[str]]:
    always = declared.requirements(name, python)
    return {
        extra: [need for need in declared.requirements(name, python, [extra]) if need not in always]
        for extra in declared.extras
    }


def _overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or other.startswith(f"{one}.")
