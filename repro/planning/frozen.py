"""Which of a reporter's exact versions can be installed here."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from repro.model.constraints import admits, exact_version, parsed, same_minor
from repro.packages.declarations import applying
from repro.packages.offer import IndexOffer
from repro.packages.resolve import Build
from repro.packages.rules import NO_RULE
from repro.support.errors import NoFile, Unsuitable


def installable_pins(
    offer: IndexOffer, frozen: Iterable[str], pythons: Iterable[str], build: Build
) -> tuple[list[str], list[str]]:
    """The pins, and a note on each that is changed or left out. `pythons` are those that could be tried instead."""
    request, pins, notes = offer.request, [], []
    settled = {*request.absent, *(parsed(text).name for text in request.demanded)}
    dropped = [pattern for rule in request.rules.values() for pattern in rule.drops]
    for need in applying(frozen, request.python):
        name, pin = need.name, exact_version(need) or ""
        if name in settled or any(fnmatchcase(name, pattern) for pattern in dropped):
            continue
        fitting = [
            version
            for version in (*offer.candidates(name), request.present.get(name))
            if version and admits(need, version)
        ]
        if not fitting and request.rules.get(name, NO_RULE).conda:
            fitting = [version for version in offer.candidates(name) if same_minor(version, pin)][-1:]
            notes += [f"{name} {version} stands in for {pin}, which has no CPU build" for version in fitting]
        if fitting and _builds(offer, name, fitting[-1], build):
            pins.append(f"{name}=={fitting[-1]}")
            continue
        releases = [release for release in offer.releases(name) if admits(need, release.version)]
        if not fitting and not request.lenient and any(one.file_for(python) for one in releases for python in pythons):
            raise NoFile(name, f"{name}=={pin} has no wheel for Python {request.python}")
        notes.append(f"{name}=={pin} is left out: it cannot be installed on Python {request.python}")
    return pins, notes


def _builds(offer: IndexOffer, name: str, version: str, build: Build) -> bool:
    candidate = offer.candidate(name, version)
    try:
        if candidate and candidate.file:
            build(candidate.file, offer.request.python)
    except Unsuitable:
        return False
    return True
