"""For a new report: a case file to start from, and the command that tries a script on the reporter's versions."""

import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import takewhile

import msgspec
from packaging.version import Version

from repro.catalogue.matrix import Matrix
from repro.issues.places import Packages
from repro.issues.tracebacks import Failure
from repro.issues.versions import ReleaseMatch
from repro.model.artifacts import module_name

PATTERN_LIMIT = 80
_ADDRESS = re.compile(r"0x[0-9a-fA-F]+")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")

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
    failures: Sequence[Failure], findings: Mapping[str, ReleaseMatch], packages: Packages, matrix: Matrix
) -> Starter | None:
    """None unless an exception passed through a package that can have cases."""
    runnable = {name for name, subject in matrix.subjects.items() if subject.stacks and name in findings}
    # In a chain, the exception with the longest path is the one that shows what the reporter called.
    for failure in sorted(failures, key=lambda failure: -len(failure.frames)):
        places = [(packages.place_of(frame.path), frame) for frame in failure.frames]
        passed = [place.package for place, _ in places if place.package and place.package in runnable]
        if not passed:
            continue
        # The outermost package is the one that the reporter called, unless a stack brings it.
        library = min(passed, key=lambda name: not matrix.is_layered(name))
        place, frame = next(pair for pair in reversed(places) if pair[0].package == library)
        pattern = _pattern(failure.message)
        file = _CASE.format(
            library=library,
            module=module_name(library),
            type=failure.type,
            pattern=pattern,
            inside=f"{min(place.modules, key=len)}:{frame.function.replace('**', '__') or '*'}",
            reporter={name: stated for name, found in findings.items() if (stated := _common_start(found.versions))},
        )
        match = f"{failure.type}: {pattern}" if pattern else failure.type
        return Starter(file, shlex.join(["repro", "try", "bug.py", *_where(library, findings), f"--match={match}"]))
    return None


def _pattern(message: str) -> str:
    """The start of the message as a regular expression, with the addresses of objects left open."""
    start = "".join(takewhile(str.isprintable, message[:PATTERN_LIMIT]))
    if len(start) == PATTERN_LIMIT and " " in start:
        start = start.rpartition(" ")[0]
    return "0x[0-9a-fA-F]+".join(_SPECIAL.sub(r"\\\g<0>", part) for part in _ADDRESS.split(start.strip()))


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
