"""Runs one cell and judges it. Every command and the plugin come through `run_cell`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from repro.api.symptoms import Hangs
from repro.backends.protocol import Placed
from repro.catalogue.cases import Case
from repro.judging.verdicts import Judgement, combine, judge, judge_writer
from repro.model.artifacts import module_name
from repro.model.cells import Cell, Script
from repro.model.observation import Observation
from repro.running.exclusive_run import ExclusiveRun
from repro.running.workers import Worker
from repro.support import machine
from repro.support.errors import HarnessError

DEFAULT_TIMEOUT = 60.0
OUTPUT_KEPT = 4000


@dataclass(frozen=True)
class Options:
    backend: str | None = None
    timeout: float | None = None
    repeat: int = 1
    fresh: bool = False
    slots: int | None = None


@dataclass(frozen=True)
class Outcome:
    judgement: Judgement
    versions: dict[str, str] = field(default_factory=dict)
    traceback: str = ""
    output: str = ""
    seconds: float = 0.0
    files: dict[str, str] = field(default_factory=dict)


def run_cell(
    cell: Cell,
    worker: Worker,
    exclusive_run: ExclusiveRun,
    options: Options,
    files: dict[str, str],
    watched: Sequence[str],
) -> Outcome:
    """`files` start in the cell's folder. `watched` names the packages whose versions are wanted."""
    placed = [worker.place(artifact) for artifact in cell.setting.layers + cell.setting.dependencies]
    modules = [module for layer in placed[: len(cell.setting.layers)] for module in layer.modules]
    job = _job(cell, worker, placed, options) | {"files": files, "watched": [*modules, *map(module_name, watched)]}
    intermittent = cell.task.declared.intermittent if isinstance(cell.task, Case) else 0
    runs: list[tuple[Judgement, Observation]] = []
    for seed in range(1 if cell.writes else max(options.repeat, intermittent)):
        attempt = job | {"seed": seed, "fresh": job["fresh"] or bool(intermittent)}
        with exclusive_run.together():
            seen = worker.observe(attempt)
        if seen.timed_out:
            with exclusive_run.alone():
                seen = worker.observe(attempt)
        _check_origins(cell, placed, seen)
        runs.append(((judge_writer if cell.writes else judge)(seen, cell.symptom, modules), seen))
        if intermittent and runs[-1][0].verdict == "bug":
            break
    judgement = combine([verdict for verdict, _ in runs], bool(intermittent))
    shown = next((seen for verdict, seen in runs if verdict.verdict != "pass"), runs[0][1])
    if intermittent:
        shown = runs[-1][1] if judgement.verdict == "bug" else shown
    return Outcome(
        judgement._replace(detail=_portable(judgement.detail, shown)),
        _versions(cell, placed, shown, watched),
        _portable(shown.exception.traceback if shown.exception else shown.stacks, shown),
        _portable(shown.output[-OUTPUT_KEPT:], shown),
        sum(seen.seconds for _, seen in runs),
        shown.files,
    )


def _job(cell: Cell, worker: Worker, placed: list[Placed], options: Options) -> dict[str, Any]:
    task = cell.task
    job = {
        "layers": [layer.path for layer in placed],
        "provides": [module for layer in placed for module in layer.modules],
        "memory": machine.CELL_MEMORY,
        "writes": cell.writes,
        "hides": cell.setting.hides,
    }
    if isinstance(task, Script):
        timeout = options.timeout or DEFAULT_TIMEOUT
        script = worker.channel.place_script(task.path)
        return job | {"script": script, "fresh": True, "timeout": timeout, "hang_after": None}
    declared = task.declared
    pairs = zip(cell.setting.layers, placed, strict=False)
    return job | {
        "script": None,
        "module": task.module,
        "attribute": task.attribute,
        "params": cell.params,
        "control": cell.is_control,
        "imports": [artifact.module for artifact, layer in pairs if artifact.module in layer.modules],
        "hides": [*declared.hides, *cell.setting.hides],
        "fresh": cell.fresh or declared.fresh or options.fresh or options.repeat > 1,
        "timeout": options.timeout or declared.timeout or DEFAULT_TIMEOUT,
        "hang_after": declared.symptom.after if isinstance(declared.symptom, Hangs) else None,
    }


def _check_origins(cell: Cell, placed: list[Placed], seen: Observation) -> None:
    """A verdict about some other copy of the library would be a wrong verdict."""
    imported = seen.imported
    for artifact, layer in zip(cell.setting.layers, placed, strict=False):
        for module in imported.keys() & set(layer.modules):
            origin = imported[module].origin
            # A namespace package spans layers; its origin is a folder.
            if origin.endswith((".py", ".pyc", ".so")) and not origin.startswith(tuple(f"{p.path}/" for p in placed)):
                raise HarnessError(
                    f"{module} was imported from {origin}, not from {artifact.name} {artifact.version}. "
                    "Do not change sys.path in the script or case."
                )


def _versions(cell: Cell, placed: list[Placed], seen: Observation, watched: Sequence[str]) -> dict[str, str]:
    imported = seen.imported
    versions = {"python": seen.python}
    for name in watched:
        if found := imported.get(module_name(name)):
            versions[name] = found.version or cell.setting.stack.versions.get(name, "")
    # Their origin is checked, and many releases misstate their own version.
    for artifact, layer in zip(cell.setting.layers, placed, strict=False):
        if imported.keys() & set(layer.modules):
            versions[artifact.name] = artifact.version
    return versions


def _portable(text: str, seen: Observation) -> str:
    """Cut the folders of this machine off the paths, which leaves `package/module.py`."""
    for root in sorted(seen.roots, key=len, reverse=True) if text else []:
        if len(root) > 1:
            text = text.replace(f"{root}/", "")
    return text
