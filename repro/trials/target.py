"""What `check` and `bisect` are asked about: a report's case, or a script."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from repro.catalogue import Case, Catalogue
from repro.cells import Cell, Script, Setting
from repro.envs.cache import Cache
from repro.envs.source import Source
from repro.errors import UsageError
from repro.matrix import plan
from repro.matrix.settings import companion_sets
from repro.trials.packages import Outfitter
from repro.trials.stacks import ranked
from repro.trials.wishes import Wishes

# Each further stack may have to be downloaded and built.
STACKS_TRIED = 4


def is_script(target: str) -> bool:
    return target.lower().endswith(".py") or ("#" not in target and "://" not in target and Path(target).is_file())


def case_about(forms: list[Case], library: str) -> Case:
    fitting = [case for case in forms if case.library == library]
    if len(fitting) > 1:
        raise UsageError(f"That report has several cases. Name one of {', '.join(case.name for case in fitting)}.")
    if not fitting:
        raise UsageError(
            f"{forms[0].name} is about {forms[0].library}, not {library}. Name that library or its checkout."
        )
    return fitting[0]


def likely_settings(
    catalogue: Catalogue, cache: Cache, task: Case | Script, source: Source, wishes: Wishes
) -> Iterator[Setting]:
    """Where the task might show its bug on the source, the likeliest first."""
    matrix = catalogue.matrix
    unwished = not (wishes.packages or wishes.frozen or wishes.hides) and wishes.pythons == matrix.pythons
    if isinstance(task, Case) and unwished:
        places = list(plan.source_settings(matrix, task, source, matrix.stack(wishes.stack) if wishes.stack else None))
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
    return plan.source_case_cells(task, source, [moved], fresh) if isinstance(task, Case) else [Cell(task, moved)]
