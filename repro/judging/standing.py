"""Where someone with these versions stands with a case. `repro affected` and the page both get it from here."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from math import prod
from typing import Literal, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from repro.judging.clashes import Clash, clashes_in
from repro.judging.forms import Form, Spot, axis_name, subject_name, versions_of
from repro.judging.history import History
from repro.judging.remedies import Remedies
from repro.model.constraints import admits, parsed
from repro.model.results import WRITER, CellResult

ABSENT = "none"
"""The version of a package that is known not to be installed."""
_MOST_REASONS = 3
_NO_ANSWER = {"other": "It fails in another way", "blocked": "It is blocked", "n/a": "The case cannot run"}

Picks = Mapping[str, str]
"""The version of each package, of Python, and of `writer_of` a library. What is not known is left out."""
Group = Literal["affected", "depends", "distilled", "unknown", "clear"]


class Standing(NamedTuple):
    group: Group
    reason: str = ""
    verdicts: tuple[tuple[str, str], ...] = ()
    """Each verdict of the cells that fit, with its parameters."""
    remedies: tuple[str, ...] = ()
    """Empty unless the release has the bug, with these versions or with the nearest that were run."""
    ran_with: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """The versions, in those cells, of each package that the case does not vary."""


def writer_of(library: str) -> str:
    """The name of the pick that says which release wrote the files."""
    return f"{library}-{WRITER}"


class Chart:
    """The standings of one case form."""

    def __init__(self, form: Form, clashes: Iterable[Clash]) -> None:
        info = form.info
        self.form = form
        self.axes = [writer_of(info.library) if axis == WRITER else axis for axis in form.axes]
        self._needs = [need for need in _requirements(info.needs) if need.specifier]
        # Along its own axes, a case's cells speak for themselves.
        self._clashes = {
            (one.release, one.package, one.version)
            for one in clashes
            if one.library == info.library and one.package not in self.axes
        }
        self._clashing = sorted({package for _, package, _ in self._clashes})
        self._trials: dict[str, list[tuple[Spot, CellResult]]] = defaultdict(list)
        for cell in form.trials:
            for release in ("", subject_name(cell.subject)):
                self._trials[release].append((form.spot(cell), cell))
        self._by_cells = cache(self._judge)

    @cached_property
    def packages(self) -> list[str]:
        """The picks that can change the standing."""
        info, needed = self.form.info, (need.name for need in self._needs)
        return list(dict.fromkeys([info.library, *self.axes, *needed, *info.hides, *self._clashing]))

    def kind_of(self, package: str, version: str) -> Hashable:
        """Versions of one kind have the same standing, whatever else is picked."""
        is_named = not version or (package, version) in self._named
        admitted = tuple(_admits(need, version) for need in self._needs if need.name == package)
        on_axis = {one for name, one in self._named if name == package} if package in self.axes else set()
        return version if is_named else _nearest(version, on_axis), admitted

    def standing(self, picks: Picks) -> Standing:
        info = self.form.info
        release = picks.get(info.library, "")
        for package in self._clashing:
            if (release, package, picks.get(package)) in self._clashes:
                return Standing("unknown", f"Not run with this {package}, which does not go with {info.library}")
        found = self._by_cells(release, tuple(picks.get(axis, "") for axis in self.axes))
        unmet = [str(need) for need in self._needs if picks.get(need.name) and not _admits(need, picks[need.name])]
        unmet += [f"no {name}" for name in info.hides if picks.get(name, ABSENT) != ABSENT]
        if unmet:
            return Standing("unknown", f"The case needs {' and '.join(unmet)}", remedies=found.remedies)
        if found.group == "affected" and (conditions := self._open_conditions(picks)):
            return found._replace(group="depends", reason=f"Seen with {' and '.join(conditions)}")
        return found

    @cached_property
    def _named(self) -> set[tuple[str, str]]:
        info = self.form.info
        named = {(info.library, release) for release in self._trials} | {(name, ABSENT) for name in info.hides}
        named |= {pair for spot, _ in self._trials[""] for pair in zip(self.axes, spot[1:], strict=True)}
        return named | {pair for one in self._clashes for pair in ((info.library, one[0]), one[1:])}

    @cached_property
    def _remedies(self) -> Remedies:
        return Remedies(self.form)

    @cached_property
    def _ever_failing(self) -> set[Spot]:
        return {spot for spot, cell in self._trials[""] if cell.verdict == "bug"}

    def _open_conditions(self, picks: Picks) -> list[str]:
        """What the bug may need, and no pick settles. Once an axis is picked, the other needs only make it run."""
        is_placed = any(axis in picks for axis in self.axes)
        needs = (need for need in self._needs if need.name == "python" or (need.name in self.axes and not is_placed))
        absent = [f"no {name}" for name in self.form.info.hides if name not in picks]
        return [str(need) for need in needs if need.name not in picks] + absent

    def _judge(self, release: str, point: tuple[str, ...]) -> Standing:
        of_release = self._trials.get(release, [])
        if not of_release:
            return Standing("unknown", "This release was not run" if release else "No release was run")
        if all(cell.verdict == "n/a" for _, cell in of_release):
            why = next((f" ({cell.detail})" for _, cell in of_release if cell.detail), "")
            return Standing(
                "unknown", f"The case cannot run on {'this' if release else 'any'} release{why}", (("n/a", ""),)
            )
        fitting = [(spot, cell) for spot, cell in of_release if _fits(spot, point)]
        ran = [(spot, cell) for spot, cell in fitting if cell.verdict != "n/a"]
        if not ran:
            return self._not_run(of_release, point)
        failing = [cell for _, cell in ran if cell.verdict == "bug"]
        group, reason = self._with_bug(release, point, ran) if failing else self._without_bug(release, point, fitting)
        remedies = self._remedies.of(failing) if failing else ()
        return Standing(group, reason, _verdicts(ran), remedies, self._ran_with(cell for _, cell in ran))

    def _not_run(self, of_release: Sequence[tuple[Spot, CellResult]], point: tuple[str, ...]) -> Standing:
        """It claims nothing, but says so if the nearest versions that were run have the bug."""
        ran = [(spot, cell) for spot, cell in of_release if cell.verdict != "n/a"]
        wanted = {at: version for at, version in enumerate(point, 1) if version}
        near = {at: _nearest(version, {spot[at] for spot, _ in ran}) for at, version in wanted.items()}
        new = [at for at in wanted if wanted[at] not in near[at]]
        names = " or ".join(self.form.axes[at - 1] for at in new)
        reason = f"Not run with this {names}" if new else "Not run with these versions together"
        failing = [
            (spot, cell) for spot, cell in ran if cell.verdict == "bug" and all(spot[at] in near[at] for at in wanted)
        ]
        if not failing:
            return Standing("unknown", reason)
        reason += f". The bug was seen with {self._versions((spot for spot, _ in failing), wanted)}"
        return Standing("unknown", reason, remedies=self._remedies.of([cell for _, cell in failing]))

    def _with_bug(
        self, release: str, point: tuple[str, ...], ran: Sequence[tuple[Spot, CellResult]]
    ) -> tuple[Group, str]:
        if self.form.info.distilled:
            return "distilled", ""
        failing = {spot for spot, cell in ran if cell.verdict == "bug"}
        if not release:
            seen = {cell.subject for _, cell in ran if cell.verdict == "bug"}
            return "depends", f"Seen on {self.form.info.library} {self.form.named(seen)}"
        spared = {spot[1:] for spot, cell in ran if cell.verdict == "pass"} - {spot[1:] for spot in failing}
        places = range(1, len(self.axes) + 1)
        if not spared:
            # The case says that these axes matter, and one version on them tells nothing of the rest.
            thin = [at for at in places if not point[at - 1] and len({spot[at] for spot in failing}) == 1]
            return ("depends", f"Seen with {self._versions(failing, thin)}") if thin else ("affected", "")
        deciding = [at for at in places if {one[at - 1] for one in spared} - {spot[at] for spot in failing}]
        return "depends", f"Seen with {self._versions(failing, deciding or places)}"

    def _without_bug(
        self, release: str, point: tuple[str, ...], fitting: Sequence[tuple[Spot, CellResult]]
    ) -> tuple[Group, str]:
        # Parameters that a release lacks cannot fail on it.
        unclear = [
            cell for _, cell in fitting if cell.verdict != "pass" and not (cell.verdict == "n/a" and cell.params)
        ]
        if unclear:
            return "unknown", ". ".join(list(dict.fromkeys(map(_no_answer, unclear)))[:_MOST_REASONS])
        if not release:
            return "unknown", "It passes on the releases that were run. Pick yours"
        spots = {spot for spot, _ in fitting}
        lacking = {spot[0] for spot, cell in fitting if cell.verdict == "n/a"}
        untried = [spot for spot in self._ever_failing - spots if _fits(spot, point) and spot[0] not in lacking]
        if untried or len({spot[0] for spot in spots}) < prod(map(len, self.form.info.params.values())):
            return "unknown", "Some of its cells were not run on this release"
        return "clear", ""

    def _versions(self, spots: Iterable[Spot], places: Iterable[int]) -> str:
        columns, form = list(zip(*spots, strict=True)), self.form
        axes = ((form.axes[at - 1], columns[at]) for at in places)
        return " and ".join(f"{axis_name(axis)} {form.history_of(axis).in_words(seen)}" for axis, seen in axes)

    def _ran_with(self, cells: Iterable[CellResult]) -> tuple[tuple[str, tuple[str, ...]], ...]:
        used: dict[str, set[str]] = defaultdict(set)
        for name, version in {pin for cell in cells for pin in versions_of(cell).items()}:
            if name != self.form.info.library and name not in self.axes:
                used[name].add(version)
        return tuple((name, tuple(self.form.history_of(name).ordered(used[name]))) for name in sorted(used))


def charts_of(forms: Sequence[Form]) -> tuple[list[Chart], list[Clash]]:
    """`forms` must hold all the forms of each of their libraries."""
    clashes = clashes_in(forms)
    return [Chart(form, clashes) for form in forms], clashes


def coverage(form: Form) -> str:
    """The parameters that were run, and those that were not."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for cell in form.trials:
        for name in cell.params if cell.verdict != "n/a" else ():
            values[name][str(cell.params[name])] = None
    lists = "; ".join(f"{name} {', '.join(seen)}" for name, seen in values.items() if name != WRITER)
    left = [value for name, given in form.info.params.items() for value in map(str, given) if value not in values[name]]
    return lists and f"{lists} only. Nothing is known of {', '.join(left) + ' or of ' if left else ''}any other"


def _fits(spot: Spot, point: tuple[str, ...]) -> bool:
    """A cell that is `n/a` for its parameters has no writer, and stands for all."""
    return all(not wanted or value in (wanted, "") for value, wanted in zip(spot[1:], point, strict=True))


def _nearest(version: str, among: set[str]) -> tuple[str, ...]:
    """Itself if it is among them, or else its neighbour on each side."""
    if version in among:
        return (version,)
    line = ["", *History().ordered({version, *among}), ""]
    return line[line.index(version) - 1], line[line.index(version) + 1]


def _no_answer(cell: CellResult) -> str:
    what = _NO_ANSWER.get(cell.verdict, f"A cell is {cell.verdict}")
    return ": ".join(filter(None, (what, cell.cause or cell.signature or cell.detail)))


def _verdicts(ran: Sequence[tuple[Spot, CellResult]]) -> tuple[tuple[str, str], ...]:
    variants: dict[str, dict[str, None]] = defaultdict(dict)
    for spot, cell in ran:
        variants[cell.verdict][spot[0]] = None
    return tuple((verdict, ", ".join(filter(None, variants[verdict]))) for verdict in sorted(variants))


def _requirements(texts: Iterable[str]) -> Iterable[Requirement]:
    for text in texts:
        with suppress(InvalidRequirement):
            yield parsed(text)


def _admits(need: Requirement, version: str) -> bool:
    try:
        return admits(need, str(Version(version)))
    except InvalidVersion:
        return False
