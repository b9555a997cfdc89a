"""Which packages a report involves, and which of them it is about."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from packaging.utils import canonicalize_name

from repro.catalogue.matrix import Matrix
from repro.issues.places import Packages
from repro.issues.stated import stated_versions
from repro.issues.tracebacks import Failure
from repro.model.constraints import parsed
from repro.packages import index
from repro.packages.cache import Cache
from repro.packages.declarations import declarations_of
from repro.sources.requirements import pip_installs
from repro.support.errors import ReproError, UnknownPackage
from repro.support.parallel import in_parallel
from repro.support.standard_library import STANDARD_MODULES

CANDIDATE_LIMIT = 12
# A form's checklist links to its own tracker.
_OWN_TRACKER = re.compile(r"github\.com/[\w.-]+/([\w.-]+)/issues/?(?![/\w])")
_TRACKER, _TRACEBACK, _STATED, _IMPORTED, _MENTIONED = 8, 3, 2, 2, 1


class Involved(NamedTuple):
    name: str
    is_a_guess: bool
    """Only a module's name says that the reporter had the index's package."""
    is_used: bool
    """The code imports it, or the traceback passes through it."""
    needs: Collection[str]
    """The packages that its newest release builds on."""


def involved_packages(
    matrix: Matrix, cache: Cache, text: str, tracker: str, failures: Sequence[Failure], modules: Collection[str]
) -> list[Involved]:
    """Those that the index has, the library first. `modules` are what the code imports."""
    packages = Packages(matrix)
    places = [packages.place_of(frame.path) for failure in failures for frame in failure.frames]
    innermost = takewhile(bool, (place.package for place in reversed(places)))
    calls = list(dict.fromkeys([*innermost][::-1]))
    quoted = [name for failure in failures for name in re.findall(r"module '(\w+)", failure.message)]
    raising = re.findall(r"\b([a-z_]\w+)\.(?:\w+\.)*[A-Z]\w+: ", text)

    def named(modules: Collection[str]) -> set[str]:
        wanted = set(modules) - STANDARD_MODULES
        return {matrix.package_of(module) or canonicalize_name(module) for module in wanted if module[0] != "_"}

    traced = (
        {place.package for place in places if place.package} | named(quoted) | (named(raising) & {*matrix.subjects})
    )
    installed, imported = {need.name for need in pip_installs(text)}, named(modules)
    known = {*matrix.subjects, *matrix.rules}
    mentioned = {name for name in known if _is_mentioned(matrix, text, name)}
    names = traced | imported | installed | mentioned
    own = {
        package_named(tracker or found, names | known, matrix)
        for found in [tracker, *_OWN_TRACKER.findall(text)]
        if found
    }
    versioned = {name for name in names | own if stated_versions(matrix, text, name)}
    stated = versioned | installed
    scores: Counter[str] = Counter()
    for weight, some in ((_TRACKER, own), (_TRACEBACK, traced), (_STATED, stated), (_IMPORTED, imported)):
        scores.update(dict.fromkeys(some, weight))
    scores.update({name: _MENTIONED for name in mentioned if name not in scores})
    likely = sorted(scores, key=lambda name: (-scores[name], name))[:CANDIDATE_LIMIT]
    is_sure = own | stated | known | set(matrix.known_modules.values())

    def needs_of(name: str) -> set[str] | None:
        """Some mirrors answer with an error for a name that they do not carry."""
        with suppress(UnknownPackage if name in is_sure or name == likely[0] else ReproError):
            return _needs(cache, name)
        return None

    needs = dict(zip(likely, in_parallel(needs_of, likely), strict=True))
    offered = {name: found for name, found in needs.items() if found is not None}

    def rank(name: str) -> tuple[bool, bool, int, int, bool, bool]:
        """An error in numpy is seldom numpy's: of two that are used, the one that builds on the other comes first."""
        users = [other for other in offered if name in offered[other] and other in traced | (imported & stated)]
        users += [other for other in offered if name in offered[other] and other in imported and name not in traced]
        is_unlikely = matrix.is_general(name) or scores[name] == _MENTIONED
        return name not in own, is_unlikely, len(users), -scores[name], name not in versioned, name in calls[1:]

    return [
        Involved(name, name not in is_sure, name in traced | imported, offered[name])
        for name in sorted(offered, key=rank)
    ]


def _is_mentioned(matrix: Matrix, text: str, name: str) -> bool:
    spellings = [name, *matrix.modules_of(name), *(matrix.rules[name].aliases if name in matrix.rules else ())]
    return re.search(rf"(?i)(?<![\w/-])({'|'.join(map(re.escape, spellings))})(?![\w-])", text) is not None


def package_named(repository: str, candidates: Collection[str], matrix: Matrix) -> str:
    def letters(name: str) -> str:
        return re.sub(r"\W|_", "", name.lower())

    for name in sorted(candidates):
        if letters(repository) in map(letters, [name, *(matrix.rules[name].aliases if name in matrix.rules else ())]):
            return name
    return canonicalize_name(repository)


def _needs(cache: Cache, name: str) -> set[str] | None:
    """What its newest wheel always needs. None if it has no release."""
    releases = index.recent_releases(cache, name)
    wheels = [file for release in releases[-1:] for file in release.files if file.is_wheel]
    requires = declarations_of(cache, wheels[-1]).requires if wheels else ()
    return {parsed(text).name for text in requires if "extra" not in text} if releases else None
