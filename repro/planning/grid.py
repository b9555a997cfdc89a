"""The points that `--across` spans, and a setting for each."""

from collections.abc import Mapping, Sequence
from itertools import product

from packaging.requirements import Requirement
from packaging.version import Version

from repro.model.artifacts import Release
from repro.model.cells import Setting
from repro.model.results import Subject
from repro.model.stack import Stack
from repro.planning.packages import Outfitter
from repro.planning.stacks import ranked
from repro.support import progress
from repro.support.errors import HarnessError, UsageError

POINT_LIMIT = 5000
Point = tuple[str, ...]


class Grid:
    def __init__(self, outfitter: Outfitter, across: Sequence[Requirement]) -> None:
        self._outfitter, self._matrix = outfitter, outfitter.matrix
        self.names = [need.name for need in across]
        if len(set(self.names)) != len(across) or len(across) > 2:
            raise UsageError("Give --across once, or twice with two different packages.")
        self._releases = {
            need.name: {release.version: release for release in outfitter.releases(need)}
            for need in across
            if need.name != "python"
        }
        dates = [release.date for releases in self._releases.values() for release in releases.values()]
        self._date = min(dates, default="")
        self._tiers = ranked(self._matrix, outfitter.wishes, self.names, self._date)
        self.versions = {need.name: [*self._releases.get(need.name, ())] or self._pythons(need) for need in across}
        self.points: list[Point] = list(product(*self.versions.values()))
        if len(self.points) > POINT_LIMIT:
            raise UsageError(f"That is {len(self.points)} cells; the limit is {POINT_LIMIT}. Narrow --across.")
        self._stacks = self._assign_stacks()
        progress.say(f"using {', '.join(self.stack_names) or 'no stack'}; --stack or --python chooses another")

    @property
    def stack_names(self) -> list[str]:
        return list(dict.fromkeys(stack.name for stack in self._stacks.values()))

    @property
    def known(self) -> dict[str, list[str]]:
        """Also the releases that --across leaves out, so that no range in the table covers one."""
        known = {"python": self._matrix.pythons} if "python" in self.names else {}
        for name, admitted in self._releases.items():
            final = (release.version for release in self._outfitter.releases(Requirement(name)))
            known[name] = sorted({*admitted, *final}, key=Version)
        return known

    def setting(self, point: Point) -> tuple[Setting, str]:
        """The setting, and the reason if nothing can run there."""
        versions = dict(zip(self.names, point, strict=True))
        subject = Subject("release", self.names[0], point[0])
        axes = {name: version for name, version in [*versions.items()][1:] if name != "python"}
        stack = self._stacks.get(point)
        if stack is None:
            python = versions.get("python")
            stack = next(stack for tier in self._tiers for stack in tier if python in (None, stack.python))
            return Setting(stack, subject, (), axes=axes), f"no wheel for Python {python or stack.python}"
        releases = self._releases_at(point)
        try:
            laid = [release for name, release in releases.items() if not self._is_brought(name, release, stack)]
            tested = [file for release in laid if (file := self._outfitter.file(release, stack))]
            date = max((release.date for release in releases.values()), default="")
            return self._outfitter.setting(stack, subject, tested, date, axes=axes), ""
        except HarnessError as error:
            return Setting(stack, subject, (), axes=axes, failure=str(error)), ""

    def _pythons(self, need: Requirement) -> list[str]:
        offered = {stack.python: stack.versions["python"] for stack in self._tiers[0]}
        known = [python for python in self._matrix.pythons if python in offered]
        admitted = [python for python in known if python in need.specifier or offered[python] in need.specifier]
        # "python>3.7" means the next minor version, not 3.7.12.
        admitted = [
            python for python in admitted if all(spec.operator != ">" or python in spec for spec in need.specifier)
        ]
        if not admitted:
            raise UsageError(f"No stack meets {need}. For this script there are {', '.join(known)}.")
        return admitted

    def _releases_at(self, point: Point) -> dict[str, Release]:
        pairs = zip(self.names, point, strict=True)
        return {name: self._releases[name][version] for name, version in pairs if name != "python"}

    def _comes_with_stacks(self, name: str) -> bool:
        return name in self._matrix.subjects and not self._matrix.is_layered(name)

    def _is_brought(self, name: str, release: Release, stack: Stack) -> bool:
        return self._comes_with_stacks(name) and stack.versions.get(name) == release.version

    def _fits(self, point: Point, stack: Stack) -> bool:
        if "python" in self.names and point[self.names.index("python")] != stack.python:
            return False
        return all(release.file_for(stack.python) for release in self._releases_at(point).values())

    def _assign_stacks(self) -> Mapping[Point, Stack]:
        """As few stacks as can hold all points, so that neighbours differ by the release alone."""
        assigned: dict[Point, Stack] = {}
        if any(map(self._comes_with_stacks, self.names)):
            for point in self.points:
                versions = dict(zip(self.names, point, strict=True))
                tiers = ranked(self._matrix, self._outfitter.wishes, self.names, self._date, versions)
                if stack := next((stack for tier in tiers for stack in tier if self._fits(point, stack)), None):
                    assigned[point] = stack
            return assigned
        by_python = {stack.python: stack for stack in reversed(self._tiers[0])}
        candidates = [stack for stack in self._tiers[0] if by_python[stack.python] is stack]
        fitting = {stack: {point for point in self.points if self._fits(point, stack)} for stack in candidates}
        while True:
            best = max(candidates, key=lambda stack: len(fitting[stack] - assigned.keys()))
            if not (covered := fitting[best] - assigned.keys()):
                return assigned
            assigned |= dict.fromkeys(covered, best)
