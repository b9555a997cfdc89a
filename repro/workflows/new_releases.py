"""The releases that the index has and the matrix lacks."""

from collections.abc import Iterable

from packaging.version import Version

from repro.catalogue.cases import Catalogue
from repro.catalogue.editing import add_releases
from repro.packages import index


def unlisted_releases(catalogue: Catalogue) -> dict[str, list[str]]:
    """Every final release of a library under test. Of a package that is only an axis, the last of each later series."""
    libraries, found = {case.library for case in catalogue.cases}, {}
    axes = {axis for case in catalogue.cases for axis in case.info.varies}
    for name, subject in catalogue.matrix.subjects.items():
        is_tested = subject.stacks or name in libraries
        if subject.releases and (is_tested or name in axes):
            listed = list(map(Version, subject.releases))
            offered = [Version(release.version) for release in index.releases(name) if not release.yanked]
            wanted = [one for one in offered if not one.is_prerelease and one >= Version(subject.since)]
            wanted = wanted if is_tested else _last_of_later_series(wanted, listed)
            found[name] = [str(version) for version in wanted if version not in listed]
    return {name: versions for name, versions in found.items() if versions}


def add_unlisted(catalogue: Catalogue) -> dict[str, list[str]]:
    unlisted = unlisted_releases(catalogue)
    for name, versions in unlisted.items():
        add_releases(catalogue.root, name, versions)
        # A list for the axis is a choice of series, which only a later series extends.
        if axis := catalogue.matrix.subjects[name].axis:
            later = _last_of_later_series(map(Version, versions), map(Version, axis))
            add_releases(catalogue.root, name, list(map(str, later)), "axis")
    return unlisted


def _last_of_later_series(offered: Iterable[Version], listed: Iterable[Version]) -> list[Version]:
    """`offered` is oldest first."""
    last = max(listed).release[:2]
    return list({one.release[:2]: one for one in offered if one.release[:2] > last}.values())
