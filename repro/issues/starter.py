"""For a new report: a case file to start from, and the command that tries a script on the reporter's versions."""

import shlex
from collections.abc import Mapping, Sequence

import msgspec
from packaging.version import Version

from repro.catalogue.matrix import Matrix
from repro.issues.places import Packages
from repro.issues.tracebacks import Failure
from repro.issues.versions import ReleaseMatch
from repro.judging.reported import message_pattern

_CASE = '''\
"""Say in one line what goes wrong."""

from repro import Raises, case, trigger


@case(
    None,  # The report, as "owner/repo#number".
    needs={library!a},
    symptom=Raises(
        {type!a},
        {pattern!a},
        inside={inside!a},
    ),
    reporter={reporter!a},
)
def test_new_report():
    import {module}

    # Set up here.
    with trigger():
        raise NotImplementedError("Make the call that fails.")
    # Assert here that the work was done.
'''


class Starter(msgspec.Struct):
    file: str
    command: str


def starter(
    failures: Sequence[Failure],
    findings: Mapping[str, ReleaseMatch],
    packages: Packages,
    matrix: Matrix,
    python: str | None,
) -> Starter | None:
    """None unless an exception passed through a package of the index."""
    # In a chain, the exception with the longest path is the one that shows what the reporter called.
    for failure in sorted(failures, key=lambda failure: -len(failure.frames)):
        places = [(packages.place_of(frame.path), frame) for frame in failure.frames]
        passed = [place.package for place, _ in places if place.package and place.package in findings]
        if not passed:
            continue
        # The outermost package is the one that the reporter called.
        library = min(passed, key=matrix.is_general)
        place, frame = next(pair for pair in reversed(places) if pair[0].package == library)
        pattern = message_pattern(failure.message)
        file = _CASE.format(
            library=library,
            module=place.file.partition("/")[0].removesuffix(".py").removesuffix("_core"),
            type=failure.type,
            pattern=pattern,
            inside=f"{min(place.modules, key=len)}:{frame.function.replace('**', '__') or '*'}",
            reporter={name: stated for name, found in findings.items() if (stated := _common_start(found.versions))},
        )
        match = f"{failure.type}: {pattern}" if pattern else failure.type
        flags = [*_where(library, findings), *([f"--python={python}"] if python else []), f"--match={match}"]
        return Starter(file, shlex.join(["repro", "try", "bug.py", *flags]))
    return None


def _where(library: str, findings: Mapping[str, ReleaseMatch]) -> list[str]:
    """As ranges, so that the planner can take a stack that has one of the releases."""
    others = [_requirement(name, found) for name, found in findings.items() if found.likely and name != library]
    return [f"--across={_requirement(library, findings[library])}", *(f"--with={other}" for other in others)]


def _requirement(name: str, finding: ReleaseMatch) -> str:
    """Admits the releases that fit, and pre-releases only if no other does. For a checkout, all are worth trying."""
    fitting = _final(finding.likely) or finding.likely
    if len(fitting) < 2:
        return name + "".join(f"=={version}" for version in fitting)
    between = finding.offered[finding.offered.index(fitting[0]) : finding.offered.index(fitting[-1])]
    gaps = "".join(f",!={version}" for version in _final(between) if version not in fitting)
    return f"{name}>={fitting[0]},<={fitting[-1]}{gaps}"


def _final(versions: Sequence[str]) -> list[str]:
    return [version for version in versions if not Version(version).is_prerelease]


def _common_start(fitting: Sequence[str]) -> str:
    """The one version, or the minor version that all share."""
    minors = {".".join(map(str, Version(version).release[:2])) for version in fitting}
    return fitting[0] if len(fitting) == 1 else minors.pop() if len(minors) == 1 else ""
