"""Finds what to add for a module that is missing. Only a declaration or the catalogue counts, never a guess."""

import re
from collections.abc import Callable, Iterator, Mapping

from repro.catalogue.matrix import Matrix
from repro.model.constraints import parsed
from repro.packages.declarations import Declarations
from repro.support.parallel import in_parallel

# A larger extra is a catch-all, with packages that take minutes, or that download data under a licence.
WHOLE_EXTRA = 4
_FOR_DEVELOPERS = re.compile(r"(?i)dev|test|doc|lint|typ(e|ing)|bench|check|build")


def suppliers(
    matrix: Matrix,
    module: str,
    python: str,
    holders: Mapping[str, Declarations],
    subject: str,
    modules_in: Callable[[str], list[str]] | None,
) -> Iterator[list[str]]:
    """Lists of requirements, the best first.

    `holders` are the subject and what it depends on directly. `modules_in` looks into a requirement's wheel."""
    extras = {
        (name, extra): needs for name, declared in holders.items() for extra, needs in _extras(name, declared, python)
    }
    extras = {key: needs for key, needs in extras.items() if key[0] == subject or not _FOR_DEVELOPERS.search(key[1])}
    order = sorted(extras, key=lambda key: (key[0] != subject, bool(_FOR_DEVELOPERS.search(key[1])), len(extras[key])))
    top = module.partition(".")[0].lower()
    named = {
        need
        for needs in extras.values()
        for need in needs
        if top in map(str.lower, matrix.modules_of(parsed(need).name))
    }
    if not named and modules_in:
        own = list({need for (name, _), needs in extras.items() if name == subject for need in needs})
        held = zip(own, in_parallel(modules_in, own), strict=True)
        named = {need for need, modules in held if any(_overlap(module, other) for other in modules)}
    for key in order:
        if found := [need for need in extras[key] if need in named]:
            if key[0] == subject and len(found) < len(extras[key]) <= WHOLE_EXTRA:
                yield extras[key]
            yield found[:1]
            return


def _extras(name: str, declared: Declarations, python: str) -> Iterator[tuple[str, list[str]]]:
    always = declared.requirements(name, python)
    for extra in declared.extras:
        yield extra, [need for need in declared.requirements(name, python, [extra]) if need not in always]


def _overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or other.startswith(f"{one}.")
