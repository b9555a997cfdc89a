"""What `check` and `bisect` are asked about: a report's case, or a script."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from repro.catalogue.cases import Case, Catalogue
from repro.judging.verdicts import ScriptFails
from repro.model.cells import Cell, Script, Setting
from repro.packages.cache import Cache
from repro.planning import selection
from repro.planning.packages import Outfitter
from repro.planning.settings import companion_sets
from repro.planning.stacks import ranked
from repro.planning.wishes import Wishes, checked_pattern, for_script
from repro.sources.source import Source
from repro.support.errors import UsageError

# Each further stack may have to be downloaded and built.
STACKS_TRIED = 4


@dataclass(frozen=True)
class Target:
    """The REPORT or SCRIPT of a command line. Which task it means depends on the library under test."""

    text: str
    cases: list[Case]
    """Empty for a script."""
    symptom: ScriptFails
    wishes: Wishes

    def task_for(self, library: str) -> Case | Script:
        if not self.cases:
            return Script(Path(self.text).resolve(), self.symptom, library)
        fitting = [case for case in self.cases if case.library == library]
        if len(fitting) > 1:
            raise UsageError(f"That report has several cases. Name one of {', '.join(case.name for case in fitting)}.")
        if not fitting:
            first = self.cases[0]
            raise UsageError(
                f"{first.name} is about {first.library}, not {library}. Name that library or its checkout."
            )
        return fitting[0]


def read_target(catalogue: Catalogue, text: str, match: str | None, wishes: Wishes, on_python: bool = False) -> Target:
    is_script = text.lower().endswith(".py") or ("#" not in text and "://" not in text and Path(text).is_file())
    cases = [] if is_script else catalogue.find(text)
    if is_script:
        wishes = for_script(wishes, Path(text), every_python=on_python)
    elif match:
        raise UsageError("--match is for a script; a case has its own symptom. Leave it out.")
    return Target(text, cases, ScriptFails(checked_pattern(match), on_python), wishes)


def likely_settings(
    catalogue: Catalogue, cache: Cache, task: Case | Script, source: Source, wishes: Wishes
) -> Iterator[Setting]:
    """Where the task might show its bug on the source, the likeliest first."""
    matrix = catalogue.matrix
    unwished = not (wishes.packages or wishes.frozen or wishes.hides) and wishes.pythons == matrix.pythons
    if isinstance(task, Case) and unwished:
        places = list(
            selection.source_settings(matrix, task, source, matrix.stack(wishes.stack) if wishes.stack else None)
        )
        # After the likeliest and the library's home, another Python is a better bet than a neighbouring stack.
        stacks = list(dict.fromkeys(place.stack for place in places))
        pythons = {stack.python: stack for stack in reversed(stacks)}
        tried = list(dict.fromkeys([*stacks[:2], *pythons.values()]))
        yield from (place for stack in tried for place in places if place.stack is stack)
        return
    name = source.subject.name
    if name not in matrix.subjects:
        wishes = replace(wishes, imports=wishes.imports | source.imports)
    outfitter = Outfitter(matrix, cache, wishes)
    first, *others = ranked(matrix, wishes, [name], source.date)[0]
    alike = [stack for stack in others if bool(stack.preload) == bool(first.preload)]
    # The core stacks are the reporters' own, and spread over the years.
    core = [entry.stack for entry in matrix.core]
    spread = [stack for stack in reversed(alike) if stack.name in core] or alike[::-1]
    for stack in [first, *spread][:STACKS_TRIED]:
        for companions in companion_sets(matrix, source):
            yield outfitter.setting(stack, source.subject, [source.artifact], source.date, companions)


def cells_on(task: Case | Script, source: Source, place: Setting, fresh: bool) -> list[Cell]:
    """The task's cells with the source in the place's subject's stead."""
    moved = replace(place, subject=source.subject, layers=(source.artifact, *place.layers[1:]))
    return selection.source_case_cells(task, source, [moved], fresh) if isinstance(task, Case) else [Cell(task, moved)]
