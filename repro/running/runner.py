"""Runs many cells side by side, with their controls and writers, and turns outcomes into results."""

import re
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec

from repro import backends
from repro.backends.bundle import pack_bundle
from repro.backends.wheels import WheelBuilder
from repro.backends.workers import WorkerPool
from repro.catalogue.cases import Catalogue
from repro.judging.verdicts import given_control, given_writer
from repro.model.cells import Cell, with_suites
from repro.model.environment import Environment
from repro.model.job import Folder
from repro.model.judgement import Judgement
from repro.model.observation import Frame
from repro.model.results import CellResult
from repro.model.stack import Stack
from repro.packages import archives
from repro.packages.cache import Cache
from repro.planning.environments import Planner
from repro.running.cell import CellRun, CellRunner, Options
from repro.running.exclusive_run import ExclusiveRun
from repro.running.queue import CellQueue
from repro.support import machine, progress
from repro.support.errors import ReproError, Unsuitable
from repro.support.single_flight import SingleFlight

PROGRESS_SECONDS = 20


class Runner:
    """A cell runs once in a runner's life. No outcome outlives the runner."""

    def __init__(self, catalogue: Catalogue, options: Options, lock_folder: Path | None = None) -> None:
        self.catalogue, self.options = catalogue, options
        self.cache = Cache()
        self.backend = backends.create(options.backend, self.cache)
        self.builder = WheelBuilder(
            catalogue.matrix, self.cache, self.backend.name, lambda: self._prepare()[0], may_refill=not options.fresh
        )
        self.planner = Planner(catalogue.matrix, self.cache, self.builder.wheel)
        self._cell_runner = CellRunner(catalogue.matrix, self.cache, self.builder, options)
        self.slots = options.slots or machine.slots()
        self._lock_folder = lock_folder
        self._ready: SingleFlight[None, tuple[WorkerPool, ExclusiveRun]] = SingleFlight()
        self._outcomes: SingleFlight[Cell, CellRun] = SingleFlight()
        self._scheduled: set[Cell] = set()
        self._rivals: dict[Cell, tuple[Environment, ...]] = {}
        self._explained: list[set[Environment]] = []
        self._queues: list[CellQueue] = []
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for queue in self._queues:
            queue.clear()
        self._resources.close()

    def start(self, cells: Sequence[Cell]) -> None:
        """Begin to run the cells in the background."""
        runnable = list(
            dict.fromkeys(cell.suite or cell for cell in cells if not (cell.inapplicable or cell.environment.refusal))
        )
        if not runnable:
            return
        with suppress(ReproError):
            self._prepare()
            layers = {(layer, cell.environment.stack) for cell in runnable for layer in cell.environment.layers}
            archives.announce(self.cache, (layer for layer, stack in layers if not self.backend.holds(layer, stack)))
        self._scheduled.update(runnable)
        repeats = [cell for cell in runnable if cell.seed]
        rivals = {cell.environment for cell in repeats}
        self._rivals |= dict.fromkeys(repeats, () if rivals in self._explained else tuple(rivals))
        queue = CellQueue(runnable, self._cell_runner.likely_imports.of)
        self._queues.append(queue)
        threading.Thread(target=self._build_ahead, args=(runnable,), daemon=True).start()
        for number in range(min(self.slots, len(runnable))):
            threading.Thread(target=self._drain, args=(queue, number % 2), daemon=True).start()

    def run(self, cells: Sequence[Cell], doing: str = "") -> list[CellResult]:
        """Run the cells, with a line of progress for each, or else just `doing`."""
        cells = with_suites(cells)
        self.start(cells)
        results, started = [], time.monotonic()
        for number, cell in enumerate(cells, 1):
            self._await(cell.suite or cell)
            results.append(self.result(cell))
            if not cell.inapplicable and not doing:
                progress.step(f"[{number}/{len(cells)}] {self._in_words(cell)}")
                left = progress.what_is_left(number, len(cells), time.monotonic() - started)
                progress.status(f"[{left}] {self._in_words(cell)}")
        if doing:
            progress.step(f"{doing}: {', '.join(result.verdict for result in results[:8])}")
        return results

    def explain(self, one: Environment, other: Environment) -> None:
        """The library alone was shown to make their verdicts differ, so their repeats may share all else."""
        self._explained.append({one, other})

    def load_ahead(self, stack: Stack) -> None:
        """Has its worker import it, for cases that will run later. Nothing is built for that."""
        if stack.preload and self.slots > 1 and self.backend.is_built(stack):
            with self._prepare()[0].worker(stack) as worker:
                worker.load_stack()

    def install_ahead(self, environment: Environment) -> None:
        with self._prepare()[0].worker(environment.stack) as worker:
            self._cell_runner.placed(environment, worker)

    def interact(self, cell: Cell, command: Sequence[str], brought: Folder | None) -> int:
        """Run a command, or a shell, in the cell's environment. Returns its exit status."""
        written = self._outcome(cell.writer).files if cell.writer else {}
        with self._prepare()[0].worker(cell.environment.stack) as worker:
            return self._cell_runner.interact(cell, worker, written, command, brought)

    def parts(self, cells: Sequence[Cell]) -> list[Cell]:
        """The cells, with each suite that has run replaced by its tests."""
        found: list[Cell] = []
        for cell in cells:
            if cell.selection and cell.is_suite:
                found += map(cell.part, self._outcome(cell).parts or [cell.selection.file])
            else:
                found.append(cell)
        return found

    def judgement(self, cell: Cell) -> Judgement:
        return self._outcome(cell).judgement

    def printed(self, cell: Cell) -> str:
        return self._outcome(cell).printed

    def frames(self, cell: Cell) -> Sequence[Frame]:
        return self._outcome(cell).frames

    def reach(self, cell: Cell) -> Sequence[str] | None:
        return self._outcome(cell).reach

    def is_finished(self, cell: Cell) -> bool:
        future = self._outcomes.future(cell)
        return future.done() and future.exception() is None

    def result(self, cell: Cell) -> CellResult:
        """Wait for the cell, or run it now if it was not started."""
        outcome = self._outcomes.future(cell).result() if cell in self._scheduled else self._outcome(cell)
        verdict, detail, signature, advice, *_ = outcome.judgement
        return msgspec.structs.replace(
            cell.result(verdict, self.backend.name, self.catalogue.matrix.subjects),
            versions=outcome.versions,
            detail=detail,
            seconds=round(outcome.seconds, 3),
            signature=signature,
            advice=advice,
            cause=self._cause(cell, outcome.judgement),
            traceback=outcome.traceback,
            output=outcome.output if verdict != "pass" else "",
        )

    def _await(self, cell: Cell) -> None:
        waited = 0
        while cell in self._scheduled and wait([self._outcomes.future(cell)], PROGRESS_SECONDS).not_done:
            waited += PROGRESS_SECONDS
            progress.step(f"still running {cell.selection.file if cell.selection else cell.id} after {waited} s")

    def _in_words(self, cell: Cell) -> str:
        run = self._outcome(cell)
        if not (cell.selection and cell.is_suite):
            return f"{cell.id}: {run.judgement.verdict}"
        counts = Counter(part.judgement.verdict for part in run.parts.values())
        told = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        return f"{cell.selection.file}[{cell.environment.label}]: {told or 'no test'}"

    def _prepare(self) -> tuple[WorkerPool, ExclusiveRun]:
        def prepare() -> tuple[WorkerPool, ExclusiveRun]:
            self.backend.check()
            scratch = self._resources.enter_context(self.cache.leased())
            pool = WorkerPool(self.backend, pack_bundle(self.cache, self.catalogue), self.slots)
            self._resources.callback(pool.close)
            return pool, ExclusiveRun(self._lock_folder or scratch)

        return self._ready.get(None, prepare)

    def _build_ahead(self, cells: Sequence[Cell]) -> None:
        for stack in dict.fromkeys(cell.environment.stack for cell in cells):
            # The cells that need the stack tell the failure.
            with suppress(Exception):
                self._prepare()[0].build(stack)

    def _drain(self, queue: CellQueue, from_the_end: bool) -> None:
        for cell in queue.take(from_the_end):
            # `result` raises it in the thread that waits for this cell.
            with suppress(Exception):
                self._outcome(cell)

    def _outcome(self, cell: Cell) -> CellRun:
        return self._outcomes.get(cell, lambda: self._decide(cell))

    def _decide(self, cell: Cell) -> CellRun:
        if cell.inapplicable:
            return CellRun(Judgement("n/a", cell.inapplicable))
        if cell.environment.refusal:
            return CellRun(cell.environment.refusal)
        if cell.suite and cell.selection:
            whole = self._outcome(cell.suite)
            absent = CellRun(Judgement("n/a", "there is no such test")) if whole.judgement.verdict == "pass" else whole
            return whole.parts.get(cell.test) or whole.parts.get(cell.selection.file) or absent
        written = self._outcome(cell.writer) if cell.writer else CellRun(Judgement("pass"))
        if written.judgement.verdict != "pass":
            return replace(written, judgement=given_writer(written.judgement), versions={}, seconds=0.0, files={})
        try:
            pool, exclusive_run = self._prepare()
            with pool.worker(cell.environment.stack) as worker:
                outcome = self._cell_runner.run(cell, worker, exclusive_run, written.files, self._rivals.get(cell, ()))
        except Unsuitable as error:
            return CellRun(Judgement("blocked", f"It cannot be installed: {error}", "not installable"))
        except ReproError as error:
            return CellRun(Judgement("error", str(error)))
        except OSError as error:
            return CellRun(Judgement("error", f"The harness failed: {error}. Check the free disk space and the cache."))
        if cell.control is None:
            return outcome
        return replace(outcome, judgement=given_control(outcome.judgement, self._outcome(cell.control).judgement))

    def _cause(self, cell: Cell, judgement: Judgement) -> str:
        if not judgement.signature:
            return ""
        causes = [*cell.reproduction.causes.items(), *self.catalogue.matrix.causes.items()]
        text = f"{judgement.signature}: {judgement.detail}"
        return next((cause for pattern, cause in causes if re.search(pattern, text)), "")
