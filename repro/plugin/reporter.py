"""Gathers the results, writes the files and the record, and prints the table. Lives on the controller only."""

import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

import msgspec
import pytest

from repro.catalogue.cases import Catalogue
from repro.catalogue.inputs import InputDigests
from repro.model.results import CellResult, Results
from repro.planning import selection
from repro.plugin.items import CellItem
from repro.plugin.plans import Plan
from repro.reporting import outputs, plain
from repro.reporting.overview import overview_of
from repro.support import files, machine, progress
from repro.support.errors import ReproError
from repro.support.text import one_line
from repro.workflows.recorded import recorded_results
from repro.workflows.recording import update_record

RESULT_ATTRIBUTE = "repro_result"


class Reporter:
    def __init__(
        self, config: pytest.Config, catalogue: Catalogue, plan: Plan, stop: Callable[[], list[CellResult]]
    ) -> None:
        self._config, self._catalogue, self._plan, self._stop = config, catalogue, plan, stop
        self._digests = InputDigests(catalogue) if config.option.update else None
        self._planned: list[str] = []
        self._cells: dict[str, CellResult] = {}
        self._notes: list[str] = []
        self._started = time.monotonic()
        self.results: Results | None = None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        progress.clear()
        self._started = time.monotonic()
        self._planned = [item.name for item in session.items if isinstance(item, CellItem)]
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            # Cells run by stack, not by file, so file names would break the line at almost every cell.
            terminal.showfspath = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        cases = {case.name for case in self._catalogue.cases}
        names = (node_id.partition("::")[2] for node_id in ids)
        self._planned = [name for name in names if name.partition("[")[0] in cases]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        if encoded := getattr(report, RESULT_ATTRIBUTE, None):
            result = msgspec.json.decode(encoded, type=CellResult)
            self._cells[result.id] = result
        progress.clear(mid_line=True)
        yield
        progress.status(progress.what_is_left(len(self._cells), len(self._planned), time.monotonic() - self._started))

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        verdict = getattr(report, "wasxfail", "").removeprefix("reason: ").partition(":")[0]
        return ("xfailed", "x", verdict.upper()) if verdict in ("bug", "other", "blocked") else None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        gathered = {result.id: result for result in self._stop()} | self._cells
        progress.clear()
        cells = [gathered[cell_id] for cell_id in self._planned if cell_id in gathered]
        missing = len(self._planned) - len(cells)
        problem, is_catching_up = "", self._config.option.changed or self._config.option.unrecorded
        if is_catching_up and not self._plan.cells:
            self._notes.append("The record is up to date, so no cell had to run.")
            session.exitstatus = pytest.ExitCode.OK
        elif not self._planned:
            problem = "No cell was chosen." + (" Try --matrix=full." if self._config.option.matrix == "core" else "")
        elif missing:
            problem = f"This run is partial: {missing} of {len(self._planned)} cells did not finish."
        elif all(cell.verdict == "n/a" for cell in cells) and not is_catching_up:
            problem = "Every cell was n/a, so nothing was run."
        try:
            if self._planned:
                self._save(cells, bool(missing))
        except ReproError as error:
            problem = str(error)
        if problem:
            self._notes.append(problem)
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.results and self.results.cells:
            terminalreporter.section("compatibility: what this run saw")
            terminalreporter.write_line(plain.terminal(self.results))
            self._show_record(terminalreporter, self.results)
        for note in self._notes:
            terminalreporter.write_line(one_line(note))

    def _show_record(self, terminal: pytest.TerminalReporter, results: Results) -> None:
        """Where it knows more of these cases than this run."""
        names, ran = {info.case for info in results.cases}, {cell.id for cell in results.cells}
        recorded = recorded_results(self._catalogue, [case for case in self._catalogue.cases if case.name in names])
        if any(cell.id not in ran for cell in recorded.cells):
            terminal.section("compatibility: what is recorded, and was not run now")
            terminal.write_line(plain.recorded(recorded, overview_of(recorded, self._catalogue.matrix.core)))

    def _save(self, cells: list[CellResult], partial: bool) -> None:
        option, matrix = self._config.option, self._catalogue.matrix
        forms = {(cell.case, cell.distilled) for cell in cells}
        cases = [case for case in self._catalogue.cases if (case.name, case.declared.distilled) in forms]
        releases, incomplete = selection.known_releases(matrix)
        self.results = Results(
            schema=files.SCHEMA,
            platform=machine.platform_name(),
            cells=cells,
            cases=[case.info for case in cases],
            releases=releases,
            incomplete=incomplete,
            message_appendix=matrix.message_appendix,
            as_of=self._plan.night.day if self._plan.night else "",
            prereleases=bool(self._plan.night and self._plan.night.prereleases),
            planned=len(self._planned),
            partial=partial,
            shard="{}/{}".format(*option.shard) if option.shard else None,
        )
        if self._digests:
            changed = update_record(self._catalogue, self._digests, cells)
            self._notes.append(f"The record changed in {changed} cells.")
        outputs.write_all(self.results, Path(self._config.invocation_params.dir, option.out))
        self._notes.append(f"Results and tables are in {option.out}")
