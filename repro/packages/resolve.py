"""A request -> the version and file of every package."""

import datetime
from collections.abc import Callable, Mapping

import msgspec

from repro.model.artifacts import Artifact
from repro.model.constraints import admits, parsed
from repro.packages import archives
from repro.packages.cache import Cache
from repro.packages.declarations import applying
from repro.packages.offer import IndexOffer, Request
from repro.support.errors import HarnessError, NoFile, Unsuitable
from repro.support.parallel import in_parallel
lazy from repro.packages import solver

Build = Callable[[Artifact, str], Artifact]
"""Makes the wheel of an sdist for a Python."""


class Resolution(msgspec.Struct, frozen=True):
    files: tuple[Artifact, ...] = ()
    from_conda: dict[str, str] = {}

    @property
    def versions(self) -> dict[str, str]:
        return {file.name: file.version for file in self.files} | self.from_conda


def today() -> str:
    return datetime.datetime.now(datetime.UTC).date().isoformat()


def first_day(cache: Cache, request: Request) -> str:
    """The request's date, or the first later day on which each of its own requirements could be met."""
    offer = IndexOffer(cache, request)

    def earliest(text: str) -> str:
        need = parsed(text)
        if need.url:
            raise Unsuitable(f"{need.name} is declared by its address. Name a release of it with --with")
        if admits(need, request.present.get(need.name)):
            return ""
        fitting = {version: one for version, one in offer.candidates(need.name).items() if admits(need, version)}
        if not fitting:
            raise NoFile(need.name, _why_not(offer, request, text))
        if not need.specifier and (rule := request.rules.get(need.name)) and rule.conda:
            return ""
        return min(fitting[version].release.date for version in need.specifier.filter(fitting))

    days = in_parallel(earliest, offer.roots())
    return request.date and max([request.date, *days])


def resolve(cache: Cache, request: Request, build: Build) -> Resolution:
    """Raises `Unsuitable` if there is no solution. Packages that are present are left out."""

    offer = IndexOffer(cache, request)
    while True:
        preferred = {**request.present, **request.preferred}
        uv_cache = cache.root / "tools" / "uv"
        pins = solver.solve(offer.roots(), request.python, offer, preferred, uv_cache, request.prereleases)
        chosen = {name: found for name, version in pins.items() if (found := offer.candidate(name, version))}
        files = [found.file for found in chosen.values() if found.file]
        unbuilt = [file for file in files if file.build and file not in offer.built]
        if not unbuilt:
            break
        wheels = in_parallel(lambda file: build(file, request.python), unbuilt, width=2)
        offer.built.update(zip(unbuilt, wheels, strict=True))
    for name, found in chosen.items():
        if request.must_be_dated and not (found.release.date and request.date):
            _check_not_a_guess(offer, request, pins, name)
    hashed = in_parallel(lambda file: archives.with_hash(cache, file), files)
    return Resolution(tuple(hashed), {name: pins[name] for name, found in chosen.items() if not found.file})


def _check_not_a_guess(offer: IndexOffer, request: Request, pins: Mapping[str, str], name: str) -> None:
    """Without upload times, a version is only certain if it was asked for, or no other would do."""
    if request.preferred.get(name) == pins[name]:
        return
    if any(parsed(text).name == name for text in request.demanded):
        return
    texts = [*offer.roots(), *(text for pin in pins.items() for text in offer.requirements(*pin))]
    needs = [need for need in applying(texts, request.python) if need.name == name]
    if sum(all(admits(need, version) for need in needs) for version in offer.versions(name)) > 1:
        raise HarnessError(
            f"The index gives no upload times, so it cannot date the dependencies, such as {name}. "
            f"Use an index that gives them, or choose a version with --with={name}==VERSION."
        )


def _why_not(offer: IndexOffer, request: Request, text: str) -> str:
    name = parsed(text).name
    if (rule := request.rules.get(name)) and rule.conda:
        fix = "Choose another version, or pass --cuda for the build on the index"
        return f"conda-forge has no CPU build of {text} for Python {request.python}. {fix}"
    return (
        f"{text} has no release for Python {request.python}"
        if offer.releases(name)
        else f"the index has no package named {name}"
    )
