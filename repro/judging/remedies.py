"""What to do about a bug. Only what a cell has shown to work is advice."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from repro.judging.forms import STACK, Form, Spot, axis_name
from repro.model.results import WRITER, CellResult, Subject

NONE_KNOWN = "none known"


class Remedies:
    def __init__(self, form: Form) -> None:
        self._form = form
        self._passing: dict[Subject, set[Spot]] = defaultdict(set)
        self._failing: dict[Subject, set[Spot]] = defaultdict(set)
        self._worked_around: set[tuple[Subject, Spot]] = set()
        for cell in form.cells:
            if cell.control and cell.verdict == "pass":
                self._worked_around.add((cell.subject, form.spot(cell)))
            elif not cell.control and cell.verdict in ("pass", "bug"):
                (self._passing if cell.verdict == "pass" else self._failing)[cell.subject].add(form.spot(cell))

    def of(self, failing: Sequence[CellResult]) -> tuple[str, ...]:
        """For the newest of the subjects on which these cells failed."""
        form, info = self._form, self._form.info
        places = {(cell.subject, form.spot(cell)) for cell in failing}
        workaround = [f"Workaround: {info.workaround}"] if info.workaround and places <= self._worked_around else []
        if info.distilled:
            return tuple(workaround) or (NONE_KNOWN,)
        last = max(map(form.subjects.index, {subject for subject, _ in places}))
        subject = form.subjects[last]
        spots = {spot for one, spot in places if one == subject}
        later = self._curing(form.subjects[last + 1 :], spots)
        found = [f"Upgrade {info.library}: it passes on {later}"] if later and subject.kind == "release" else []
        found += [*self._along_axes(subject, spots), *workaround]
        # Files that are already written need a release that reads them.
        is_wanted = not found or (WRITER in form.axes and not later)
        if is_wanted and (earlier := self._curing(form.subjects[:last], spots)):
            found.append(f"Use an older {info.library}: it passes on {earlier}")
        return tuple(found) or (NONE_KNOWN,)

    def _curing(self, subjects: Iterable[Subject], spots: Collection[Spot]) -> str:
        return self._form.named(one for one in subjects if one.kind == "release" and self._passes(one, spots))

    def _along_axes(self, subject: Subject, spots: Collection[Spot]) -> Iterable[str]:
        for place, axis in enumerate(self._form.axes, 1):
            versions = [
                version
                for version in {spot[place] for spot in self._passing[subject]}
                if self._passes(subject, [(*spot[:place], version, *spot[place + 1 :]) for spot in spots])
            ]
            if versions and axis != STACK:
                yield f"Use {axis_name(axis)} {self._form.history_of(axis).in_words(versions)}"

    def _passes(self, subject: Subject, spots: Collection[Spot]) -> bool:
        """At these spots, and with no other parameters failing on the same versions."""
        if not self._passing[subject].issuperset(spots):
            return False
        return {spot[1:] for spot in spots}.isdisjoint(spot[1:] for spot in self._failing[subject])
