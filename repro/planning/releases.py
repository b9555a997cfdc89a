"""The revisions that a requirement spans."""

from packaging.requirements import Requirement

from repro.catalogue.matrix import Matrix
from repro.model.artifacts import Release
from repro.model.constraints import Constraints
from repro.model.revision import Revision
from repro.packages import index
from repro.packages.cache import Cache
from repro.planning.stacks import candidate_stacks
from repro.support.errors import UnknownPackage, UsageError, near_matches


def admitted_releases(matrix: Matrix, cache: Cache, need: Requirement) -> list[Release]:
    """Oldest first. Yanked ones count: they were often yanked for the very bug."""
    try:
        listed = index.recent_releases(cache, need.name)
    except UnknownPackage as error:
        close = near_matches(need.name, sorted({"python", *matrix.known_modules.values()}))
        raise UsageError(f"{error}{close or ' Check its name.'}") from error
    chosen = set(need.specifier.filter(release.version for release in listed))
    if not chosen:
        offered = f"It has {listed[0].version} to {listed[-1].version}." if listed else "It has no files."
        raise UsageError(f"No release on the index meets {need}. {offered}")
    return [release for release in listed if release.version in chosen]


def revisions_of(matrix: Matrix, cache: Cache, need: Requirement, constraints: Constraints) -> list[Revision]:
    if need.name != "python":
        return [Revision.of_release(need.name, release) for release in admitted_releases(matrix, cache, need)]
    tiers = candidate_stacks(matrix, Revision.of_version("python", ""), constraints)
    offered = {stack.python: stack.versions["python"] for tier in tiers for stack in tier}
    # With no range, a catalogue's own Pythons are meant.
    known = [
        python
        for python in (matrix.bare_stacks if need.specifier or not matrix.pythons else matrix.pythons)
        if python in offered
    ]
    admitted = [
        python
        for python in known
        # "python>3.7" means the next minor version, not 3.7.12.
        if (python in need.specifier or offered[python] in need.specifier)
        and all(spec.operator != ">" or python in spec for spec in need.specifier)
    ]
    if not admitted:
        raise UsageError(f"No Python meets {need}. Here there are {', '.join(known) or 'none'}.")
    return [Revision.of_version("python", python) for python in admitted]


def at(constraints: Constraints, revision: Revision) -> Constraints:
    """The constraints of a point on an axis."""
    if revision.name == "python":
        return constraints.with_pythons(f"=={revision.subject.id}.*")
    return constraints.changed(axes={**constraints.axes, revision.name: revision.subject.id})
