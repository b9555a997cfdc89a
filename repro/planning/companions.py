"""The locked releases that the matrix lays beside a library, on the stacks that were made for it."""

from repro.catalogue.matrix import Matrix
from repro.model.artifacts import Artifact
from repro.model.constraints import Constraints, admits, exact_version, parsed
from repro.model.revision import Revision
from repro.model.stack import Stack
from repro.packages.declarations import applying
from repro.support.errors import Unsuitable


def companion_sets(matrix: Matrix, revision: Revision) -> list[dict[str, str]]:
    """Best first: those of its release, or for a checkout those of about its date."""
    spec = matrix.subjects.get(revision.name)
    if spec is None or not spec.companions:
        return [{}]
    if revision.release:
        return [spec.companions_of(revision.release)]

    def date(packages: dict[str, str]) -> str:
        return max((matrix.releases(name)[version].date for name, version in packages.items()), default="")

    sets = sorted((rule.packages for rule in spec.companions), key=date)
    out = [packages for packages in sets if date(packages) <= revision.date]
    return out[::-1][:2] + sets[len(out) :][:1]


def companion_files(matrix: Matrix, stack: Stack, revision: Revision, constraints: Constraints) -> dict[str, Artifact]:
    """What is asked for and not locked is left to a resolution."""
    chosen = dict(companion_sets(matrix, revision)[0] if constraints.companions is None else constraints.companions)
    home = constraints.home or revision.name
    pins = {
        need.name: pin
        for need in applying([*constraints.stated, *constraints.frozen, *constraints.flags], stack.python)
        if (pin := exact_version(need))
    }
    asked = [
        need
        for need in applying([home, *constraints.needs, *constraints.flags], stack.python)
        if need.name != revision.name
    ]
    for name in dict.fromkeys(need.name for need in asked if matrix.is_layered(need.name)):
        needs = [need for need in asked if need.name == name]
        is_needed = name == home or name in chosen or any(parsed(text).name == name for text in constraints.needs)
        if is_needed and not all(admits(need, chosen.get(name)) for need in needs):
            fitting = [
                version for version in matrix.subjects[name].releases if all(admits(need, version) for need in needs)
            ]
            chosen |= {name: fitting[-1]} if fitting else {}
    for name, version in (pins | constraints.axes).items():
        is_locked = matrix.is_layered(name) and version in matrix.subjects[name].releases
        if is_locked and (name in chosen or name in constraints.axes):
            chosen[name] = version
    if home != revision.name and matrix.is_layered(home):
        chosen = matrix.subjects[home].companions_of(pins.get(home) or chosen.get(home, "0")) | chosen
    found = {}
    for name, version in chosen.items():
        if name != revision.name:
            if not (file := matrix.releases(name)[version].file_for(stack.python)):
                raise Unsuitable(f"{name} {version} has no wheel for Python {stack.python}")
            found[name] = file
    return found
