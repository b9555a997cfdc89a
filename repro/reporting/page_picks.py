"""What a visitor of the page can pick, and the standing of each case for every pick, as tables to look up."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import product

from repro.judging.forms import STACK, subject_name, versions_of
from repro.judging.history import History
from repro.judging.standing import ABSENT, Chart, Standing, writer_of
from repro.model.results import WRITER
from repro.support.text import inert

INSTALLED = "installed"
# Stands for a version that only a link names. No cell has it, and it meets no need.
_UNLISTED = "?"

Choices = Mapping[str, list[str]]


def choices_of(charts: Sequence[Chart], releases: Choices) -> dict[str, list[str]]:
    """For each package that counts: every known version, run or not, then the sources."""
    seen: dict[str, set[str]] = defaultdict(set)
    sources: dict[str, dict[str, None]] = defaultdict(dict)
    known = {**releases}
    for chart in charts:
        form, library = chart.form, chart.form.info.library
        known[writer_of(library)] = releases.get(library, [])
        sources[library] |= {subject_name(one): None for one in form.subjects if one.kind != "release"}
        seen[library].update(one.id for one in form.subjects if one.kind == "release")
        for cell in (cell for cell in form.trials if cell.verdict != "n/a"):
            for name, version in (*versions_of(cell).items(), *zip(chart.axes, form.spot(cell)[1:], strict=True)):
                if name != library:
                    seen[name].add(version)
    choices = {}
    for name in dict.fromkeys(name for chart in charts for name in chart.packages if name != STACK):
        versions = {*seen[name], *known.get(name, [])} - {""}
        choices[name] = [*History(known.get(name, [])).ordered(versions), *sources[name]]
    for name in {name for chart in charts for name in chart.form.info.hides}:
        choices[name] = list(dict.fromkeys([*(choices[name] or [INSTALLED]), ABSENT]))
    return {name: versions for name, versions in choices.items() if versions}


def pickers_of(charts: Sequence[Chart], choices: Choices) -> dict[str, list[tuple[str, str]]]:
    """For each library, the names and labels of its pickers: its own, then those that most of its cases use.

    A library that it runs beside has one too, since that one's bugs are the visitor's as well."""
    libraries = {chart.form.info.library for chart in charts}
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    labels = {}
    for chart in charts:
        form, library = chart.form, chart.form.info.library
        beside = libraries.intersection(name for cell in form.trials for name in versions_of(cell))
        uses[library].update(dict.fromkeys([*chart.packages, *sorted(beside)], 1))
        if WRITER in form.axes:
            labels[writer_of(library)] = f"files written by {library}"
    return {
        library: [(name, inert(labels.get(name, name))) for name, _ in used.most_common() if name in choices]
        for library, used in uses.items()
    }


class Tables:
    """Most picks share their standing, and most standings their parts, so the page holds each once."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.standings: dict[tuple[int, ...], int] = {}
        self.parts: dict[object, int] = {}
        self._numbers: dict[Standing, int] = {}

    def add(self, chart: Chart) -> dict[str, object]:
        """Each package's versions fall into kinds. `standings` has an entry for each combination of kinds, in order."""
        packages, examples = [], []
        for name in chart.packages:
            kinds: dict[Hashable, list[str]] = {}
            for version in (_UNLISTED, "", *self._choices.get(name, ())):
                kinds.setdefault(chart.kind_of(name, version), []).append(version)
            # The first kind takes whatever the others do not name.
            packages.append((name, [[], *list(kinds.values())[1:]]))
            examples.append([(name, versions[0]) for versions in kinds.values()])
        every_pick = ({name: version for name, version in picks if version} for picks in product(*examples))
        return {"packages": packages, "standings": [self._number(chart.standing(picks)) for picks in every_pick]}

    def _number(self, standing: Standing) -> int:
        if standing not in self._numbers:
            parts = tuple(self.parts.setdefault(_inert(part), len(self.parts)) for part in standing)
            self._numbers[standing] = self.standings.setdefault(parts, len(self.standings))
        return self._numbers[standing]


def _inert(part: object) -> object:
    return tuple(map(_inert, part)) if isinstance(part, tuple) else inert(str(part))
