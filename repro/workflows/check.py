"""Chooses the cells that compare a base with a head."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from repro.catalogue.cases import Case
from repro.judging.comparison import Answer, Pair, decide, doubt_about
from repro.model.cells import Cell, Script, Setting
from repro.model.results import WRITER, CaseInfo, CellResult, Subject
from repro.planning import selection
from repro.planning.wishes import Wishes
from repro.running.runner import Runner
from repro.sources.source import Source
from repro.support import progress
from repro.workflows.target import cells_on, likely_settings


@dataclass(frozen=True)
class Comparison:
    answer: Answer
    info: CaseInfo
    base: Subject
    head: Subject
    stack: str = ""
    own: Sequence[Pair] = ()
    others: Sequence[Pair] = ()
    cells: list[CellResult] = field(default_factory=list)
    cases: list[CaseInfo] = field(default_factory=list)


def compare(runner: Runner, task: Case | Script, base: Source, head: Source, wishes: Wishes) -> Comparison:
    place, cells, before, tried = _show_the_bug(runner, task, base, wishes)
    if place is None or doubt_about(before):
        doubt = doubt_about(before) if place else "No stack meets the case's needs."
        answer = Answer("cannot-tell", f"{doubt.rstrip('.')}. Tried on {', '.join(tried) or 'none'}; --stack chooses.")
        return Comparison(answer, task.info, base.subject, head.subject, cells=before)
    head_cells = cells_on(task, head, place, fresh=True)
    neighbours = _other_cases(runner, task, base, place, wishes)
    other_cells = [cell for case, where in neighbours.items() for cell in cells_on(case, head, where, fresh=False)]
    ran = runner.run(head_cells + other_cells)
    after, other_after = ran[: len(head_cells)], ran[len(head_cells) :]
    doubtful = {result.case for result in other_after if result.verdict != "pass"}
    base_cells = [
        cell
        for case, where in neighbours.items()
        if case.name in doubtful
        for cell in cells_on(case, base, where, False)
    ]
    other_ran = dict(zip(map(_name, other_cells), other_after, strict=True))
    base_cells = [
        cell for cell in base_cells if _name(cell) not in other_ran or other_ran[_name(cell)].verdict != "pass"
    ]
    other_before = runner.run(base_cells)
    own = _paired(cells, before, head_cells, after)
    others = _paired(base_cells, other_before, other_cells, other_after)
    return Comparison(
        decide(own, others),
        task.info,
        base.subject,
        head.subject,
        place.stack.name,
        own,
        others,
        [*before, *ran, *other_before],
        [task.info, *(case.info for case in neighbours)],
    )


def _show_the_bug(
    runner: Runner, task: Case | Script, base: Source, wishes: Wishes
) -> tuple[Setting | None, list[Cell], list[CellResult], list[str]]:
    """The first setting in which the base shows the bug, or else the most telling; and the stacks that were tried."""
    attempts: list[tuple[Setting, list[Cell], list[CellResult]]] = []
    passed: list[Setting] = []
    sound: list[Setting] = []
    for place in likely_settings(runner.catalogue, runner.cache, task, base, wishes):
        if any(not _could_differ(task, place, other) for other in passed):
            continue
        # Where the controls pass, the companions suit the base, and others would tell no more.
        if any((place.stack, place.axes) == (other.stack, other.axes) for other in sound):
            continue
        progress.say(
            f"trying the base on {' '.join([place.stack.name, *(f'{p.name} {p.version}' for p in place.layers[1:])])}"
        )
        cells = cells_on(task, base, place, fresh=True)
        found = runner.run(cells)
        verdicts = {result.verdict for result in found}
        attempts.append((place, cells, found))
        if not doubt_about(found) or "error" in verdicts or verdicts == {"n/a"}:
            return (*attempts[-1], [place.stack.name])
        if verdicts <= {"pass", "n/a"}:
            passed.append(place)
        if {result.verdict for result in found if result.control} == {"pass"}:
            sound.append(place)
    tried = list(dict.fromkeys(attempt[0].stack.name for attempt in attempts))
    telling = [attempt for attempt in attempts if attempt[0] in passed + sound] or attempts
    return (*telling[0], tried) if telling else (None, [], [], [])


def _could_differ(task: Case | Script, place: Setting, passed: Setting) -> bool:
    """A case says what its bug depends on. Of a script we know nothing, so each other stack is worth a try."""
    if isinstance(task, Script):
        return place.stack is not passed.stack
    return place.axes != passed.axes or ("python" in task.declared.varies and place.stack.python != passed.stack.python)


def _other_cases(
    runner: Runner, task: Case | Script, base: Source, place: Setting, wishes: Wishes
) -> dict[Case, Setting]:
    """Each in the setting that showed the bug, or as near to it as its needs allow."""
    matrix = runner.catalogue.matrix
    companions = {layer.name: layer.version for layer in place.layers[1:]}
    found = {}
    for case in selection.cases_for(runner.catalogue, base.subject.name):
        places = list(
            selection.source_settings(matrix, case, base, matrix.stack(wishes.stack) if wishes.stack else None)
        )
        if case is not task and places:
            found[case] = min(
                places,
                key=lambda other: (
                    other.stack is not place.stack,
                    sum(companions.get(layer.name) != layer.version for layer in other.layers[1:]),
                ),
            )
    return found


def _name(cell: Cell) -> str:
    """The same on the base and on the head. In a writer x reader case, each side reads its own files."""
    variant = Cell(
        cell.task, cell.setting, {k: v for k, v in cell.params.items() if k != WRITER}, cell.is_control
    ).variant
    return f"{cell.task.name}[{variant}]" if variant else cell.task.name


def _paired(
    base_cells: Sequence[Cell], before: Sequence[CellResult], head_cells: Sequence[Cell], after: Sequence[CellResult]
) -> list[Pair]:
    earlier = dict(zip(map(_name, base_cells), before, strict=True))
    later = dict(zip(map(_name, head_cells), after, strict=True))
    # A head that removes a case's module has one n/a cell in place of all that the base has.
    absent = {result.case: result for result in after if result.verdict == "n/a"}
    pairs = [Pair(name, earlier.get(name), result) for name, result in later.items()]
    return pairs + [
        Pair(name, result, absent[result.case])
        for name, result in earlier.items()
        if name not in later and result.case in absent
    ]
