"""Finds every release of a package that a report's tracebacks fit."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice

from packaging.version import Version

from repro.issues.frame_match import fits, is_generated
from repro.issues.places import Packages, Place
from repro.issues.release_files import Sources
from repro.issues.tracebacks import PastedFrame, Report
from repro.packages import index
from repro.packages.cache import Cache
from repro.support import progress
from repro.support.errors import HarnessError, ReproError, UnknownPackage
from repro.support.parallel import in_parallel

THREADS = 12
PROGRESS_SECONDS = 2
PACKAGE_LIMIT = 8
TRACEBACK_LIMIT = 20
FRAME_LIMIT = 300

Trace = tuple[tuple[Place, PastedFrame], ...]
Misfits = tuple[tuple[str, int | None], ...]
"""Up to two files that do not fit, each with its checksum in the release."""


@dataclass
class ReleaseMatch:
    versions: list[str] = field(default_factory=list)
    nearest: list[str] = field(default_factory=list)
    """If none fits: the releases that fit but for one file, which the reporter may have edited."""
    disagree: bool = False
    """No one release fits all the tracebacks, so `versions` has those that fit any."""
    unread: str = ""
    """Why some or all releases could not be compared."""
    offered: list[str] = field(default_factory=list)
    """Every release on the index."""

    @property
    def likely(self) -> list[str]:
        return self.versions or self.nearest


def identify(
    report: Report, packages: Packages, cache: Cache, only: Collection[str] | None = None
) -> dict[str, ReleaseMatch]:
    """A finding for each package that the tracebacks pass through, outermost first."""
    findings = {}
    traced = [pair for pair in _traces(report, packages).items() if only is None or pair[0] in only]
    for package, traces in traced[-PACKAGE_LIMIT:]:
        try:
            finding = _found(package, traces, cache)
        except UnknownPackage:
            continue
        except ReproError as error:
            finding = ReleaseMatch(unread=str(error))
        if finding:
            findings[package] = finding
    return findings


def _found(package: str, traces: Sequence[Trace], cache: Cache) -> ReleaseMatch | None:
    finding = _Search(package, Sources(cache, index.recent_releases(cache, package), package)).find(traces)
    # The tools that put libraries into a Windows wheel add lines to its Python files.
    on_windows = any("\\" in frame.path for trace in traces for _, frame in trace)
    if finding and on_windows and (wheels := index.windows_releases(cache, package)):
        other = _Search(package, Sources(cache, wheels, package)).find(traces)
        if other and other.versions:
            return replace(finding, versions=_ordered({*finding.versions, *other.versions}), nearest=[])
    return finding


def _traces(report: Report, packages: Packages) -> dict[str, list[Trace]]:
    """Each traceback's frames in each package, without repeats."""
    traces: dict[str, dict[Trace, None]] = defaultdict(dict)
    for traceback in report.tracebacks:
        own = defaultdict(list)
        for frame in dict.fromkeys(traceback):
            place = packages.place_of(frame.path)
            if place.package and place.file.endswith(".py") and frame.line:
                own[place.package].append((place, frame))
        for package, frames in own.items():
            traces[package][tuple(frames[:FRAME_LIMIT])] = None
    return {package: list(found)[:TRACEBACK_LIMIT] for package, found in traces.items()}


class _Search:
    def __init__(self, package: str, sources: Sources) -> None:
        self._package, self._sources = package, sources
        by_minor = groupby(sources.versions, key=lambda version: Version(version).release[:2])
        self._series = [list(versions) for _, versions in by_minor]
        self._ends = [version for series in self._series for version in dict.fromkeys((series[0], series[-1]))]
        self._unread: dict[str, str] = {}

    def find(self, traces: Sequence[Trace]) -> ReleaseMatch | None:
        """None if the frames turn out to be the reporter's own files."""
        listings = self._each(self._ends, self._sources.files, "listing").values()
        results = []
        for trace in traces:
            frames = defaultdict(list)
            is_a_guess = all(place.is_a_guess and not any(place.file in one for one in listings) for place, _ in trace)
            for place, frame in trace:
                if (place.is_certain and not is_a_guess) or any(place.file in listing for listing in listings):
                    frames[place.file].append(frame)
            if frames:
                results.append(self._find_one(frames))
        unread = ""
        if self._unread:
            first = self._unread[min(self._unread, key=Version)]
            unread = f"{len(self._unread)} of {len(self._sources.versions)} releases failed. {first}"
        if not results:
            return ReleaseMatch(unread=unread) if unread else None
        exact, near = zip(*results, strict=True)
        common = set.intersection(*exact)
        versions = common or set.union(*exact)
        nearest = set() if versions else set.intersection(*near)
        return ReleaseMatch(
            _ordered(versions), _ordered(nearest), bool(versions) and not common, unread, self._sources.versions
        )

    def _find_one(self, frames: dict[str, list[PastedFrame]]) -> tuple[set[str], set[str]]:
        """The releases that fit, and those that nearly do."""

        def compare(versions: Iterable[str]) -> dict[str, Misfits]:
            return self._each(versions, lambda version: self._misfits(version, frames), "comparing")

        seen = compare(self._ends)
        # Where a series begins and ends with the same wrong files, its other releases are the least likely.
        open_series = [s for s in self._series if not seen.get(s[0]) or seen.get(s[0]) != seen.get(s[-1])]
        seen |= compare(version for series in open_series for version in series[1:-1])
        if all(seen.values()):
            seen |= compare(version for version in self._sources.versions if version not in seen)
        exact = {version for version, misfits in seen.items() if not misfits}
        return exact, {version for version, misfits in seen.items() if len(misfits) == 1 and len(frames) > 2}

    def _misfits(self, version: str, frames: dict[str, list[PastedFrame]]) -> Misfits:
        listing = self._sources.files(version)

        def is_misfit(file: str) -> bool:
            lines = self._sources.lines(version, file)
            return not is_generated(lines) and not all(fits(frame, lines) for frame in frames[file])

        missing = [(file, None) for file in frames if file not in listing][:2]
        wrong = ((file, listing[file].checksum) for file in frames if file in listing and is_misfit(file))
        return (*missing, *islice(wrong, 2 - len(missing)))

    def _each[T](self, versions: Iterable[str], work: Callable[[str], T], doing: str) -> dict[str, T]:
        wanted = [version for version in versions if version not in self._unread]
        results, told = {}, time.monotonic()

        def read(version: str) -> None:
            nonlocal told
            try:
                results[version] = work(version)
            except HarnessError as error:
                self._unread[version] = str(error)
            if time.monotonic() - told >= PROGRESS_SECONDS:
                told = time.monotonic()
                progress.step(f"{doing} releases of {self._package}: {len(results)} of {len(wanted)}")

        in_parallel(read, wanted, THREADS)
        return results


def _ordered(versions: Iterable[str]) -> list[str]:
    return sorted(versions, key=Version)
