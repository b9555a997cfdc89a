"""Collects a catalogue's cells and runs them. Under xdist, one lives in each process."""

import os
import signal
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from repro import backends
from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue, check_editable
from repro.model.cells import Cell
from repro.model.results import UNRECORDABLE, CellResult
from repro.packages.cache import Cache
from repro.planning import selection
from repro.plugin.items import CaseFile, CellItem
from repro.plugin.plans import plan_of
from repro.plugin.reporter import RESULT_ATTRIBUTE, Reporter
from repro.reporting import outputs
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources.mirrors import is_url
from repro.support import progress
from repro.support.errors import ReproError
from repro.support.text import one_line, without_credentials
from repro.workflows.recorded import run_command


@contextmanager
def told_in_one_line() -> Iterator[None]:
    try:
        yield
    except ReproError as error:
        raise pytest.UsageError(one_line(str(error))) from None


def register(config: pytest.Config, root: Path) -> None:
    with told_in_one_line():
        is_reporting = not hasattr(config, "workerinput") and not config.option.collectonly
        if is_reporting:
            outputs.check_replaceable(Path(config.invocation_params.dir, config.option.out))
        session = CatalogueSession(config, Catalogue(root))
        config.pluginmanager.register(session, "repro-session")
        if is_reporting:
            config.pluginmanager.register(
                Reporter(config, session.catalogue, session.plan, session.unreported), "repro-reporter"
            )


class CatalogueSession:
    def __init__(self, config: pytest.Config, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._config, self._option = config, config.option
        if self._option.update:
            check_editable(catalogue.root)
        self._started: list[Cell] = []
        self._resources = ExitStack()
        config.add_cleanup(self._resources.close)
        # pytest captures the real one while items run, and builds happen then.
        progress.send_to(self._resources.enter_context(open(os.dup(2), "w", errors="replace")))  # noqa: SIM115
        self._resources.callback(progress.send_to, None)
        if threading.current_thread() is threading.main_thread():
            self._resources.callback(
                signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
            )
        if self._option.source:
            self._option.backend = backends.for_source(self._option.backend, foreign=is_url(self._option.source))
        self.plan = plan_of(self._option, catalogue, self._leased_runner)
        self._cells = self.plan.cells
        self._cases: dict[object, Case] = {case: case for case in catalogue.cases}
        self._by_file: dict[Path, list[Cell]] = defaultdict(list)
        chosen = selection.named(self._cells, self._option.cell) if self._option.cell else self._cells
        for cell in selection.shard(chosen, *self._option.shard) if self._option.shard else chosen:
            self._by_file[self._cases[cell.reproduction].path].append(cell)
        for case in catalogue.cases:
            if case.path in self._by_file:
                # A mistake in the record is told now, not after the run.
                self.plan.expectations.check_record(case)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CaseFile | None:
        cells = self._by_file.get(file_path.resolve())
        return CaseFile.from_parent(parent, path=file_path, cells=cells, resolve=self._result) if cells else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> CaseFile | None:
        """pytest imports any file that is named on the command line. A case is not a test module."""
        if module_path.resolve().is_relative_to(self.catalogue.root / "cases"):
            return CaseFile.from_parent(parent, path=module_path, cells=(), resolve=self._result)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        places = {cell: place for place, cell in enumerate(self._cells)}
        items.sort(key=lambda item: places[item.cell] if isinstance(item, CellItem) else -1)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["repro_lock_folder"] = self._shared_folder

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        # Under xdist, each process runs the cells that it is sent, one at a time.
        alone = not hasattr(self._config, "workerinput")
        if alone and not self._option.collectonly and not session.testsfailed:
            self._started = [item.cell for item in session.items if isinstance(item, CellItem)]
            if self._started:
                self._runner.start(self._started)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CellItem) and item.result and report.when == "setup":
            # One string: richer values crash xdist's transport.
            setattr(report, RESULT_ATTRIBUTE, msgspec.json.encode(item.result).decode())
        return report

    def unreported(self) -> list[CellResult]:
        """Stop the run. Returns the results so far, of which pytest may not have reached all."""
        if not self._started:
            return []
        finished = [self._result(cell, may_search=False) for cell in self._started if self._runner.is_finished(cell)]
        self._runner.close()
        return finished

    @cached_property
    def _shared_folder(self) -> str | None:
        # If the cache cannot be written, each cell says so.
        with suppress(ReproError):
            return str(self._resources.enter_context(Cache().leased()))
        return None

    @cached_property
    def _runner(self) -> Runner:
        option, from_controller = self._option, getattr(self._config, "workerinput", {})
        options = Options(
            option.backend, option.cell_timeout, option.repeat, option.fresh, 1 if from_controller else None
        )
        exclusive_run = from_controller.get("repro_lock_folder")
        with told_in_one_line():
            return self._resources.enter_context(Runner(self.catalogue, options, exclusive_run and Path(exclusive_run)))

    def _leased_runner(self) -> Runner:
        self._resources.enter_context(self._runner.cache.leased())
        return self._runner

    def _result(self, cell: Cell, may_search: bool = True) -> CellResult:
        result, case, blame = self._runner.result(cell), self._cases[cell.reproduction], self.plan.blame
        if self._option.update and result.verdict not in UNRECORDABLE:
            result.expected, result.expected_signature = result.verdict, result.signature
        elif expected := self.plan.expectations.of(case, cell, result.verdict):
            result.expected, result.expected_signature, result.inherited_from, python = expected
            result.culprits = blame.culprits(case, cell, result, python) if blame and may_search else []
        result.command = self._command(cell)
        return result

    def _command(self, cell: Cell) -> str:
        option, night = self._option, self.plan.night
        words = [f"--matrix={option.matrix if option.source or night else 'full'}"]
        words += [f"--as-of={night.day}", *(["--pre"] if night.prereleases else [])] if night else []
        if option.source:
            words += [f"--source={without_credentials(option.source)}"]
            words += [] if night else [f"--stack={cell.environment.stack.name}"]
        flags = {"--ref": option.ref, "--backend": option.backend, "--cell-timeout": option.cell_timeout}
        words += [f"{flag}={value}" for flag, value in flags.items() if value]
        words += (["--fresh"] if option.fresh else []) + ([f"--repeat={option.repeat}"] if option.repeat > 1 else [])
        return run_command(self.catalogue, words, cell.id)
