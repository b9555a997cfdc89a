"""Runs tests with the environment's own pytest, and tells of each as it starts and ends."""

import importlib
import json
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any, Dict, Iterator, List

import pytest

from repro.api import events

_ELSEWHERE = re.compile(r"[\w.-]+\.[a-z]+$")


class Listener:
    def __init__(self, selection: Dict[str, Any]) -> None:
        self._selection = selection
        self._names: Dict[str, str] = {}
        self._ends: Dict[str, Dict[str, Any]] = {}
        self._running, self._went_online, self._seconds = selection["file"], False, 0.0

    def audit(self, event: str, arguments: Any) -> None:
        """Clients retry for minutes where there is no network. The worker waits less for a test that wants one."""
        if event == "socket.getaddrinfo" and not self._went_online and _ELSEWHERE.match(str(arguments[0])):
            self._went_online = True
            events.emit("offline", test=self._running)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo:
            self._tell_of_file(outcome="failed", **_described(outcome.excinfo[1]))

    def pytest_configure(self, config: Any) -> None:
        # A conftest.py may have hooks for a plugin that only reports or lints, and that is left out.
        config.pluginmanager.check_pending = lambda: None

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self._tell_of_file(outcome="failed", **_described(call.excinfo.value))

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self._tell_of_file(outcome="skipped", message=str(report.longrepr[-1]))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: List[Any]) -> None:
        counts: Dict[str, int] = Counter()
        for item in items:
            # An address differs from run to run, and a test must keep its name.
            name = re.sub(r"0x[0-9a-f]{6,}", "0x", self._selection["file"] + "::" + item.nodeid.partition("::")[2])
            counts[name] += 1
            self._names[item.nodeid] = name if counts[name] == 1 else f"{name}{counts[name]}"
        wanted, unwanted, done = (set(self._selection[key]) for key in ("wanted", "unwanted", "done"))
        number, count = self._selection["share"]
        named = [(item, _selectors(self._names[item.nodeid])) for item in items]
        chosen = [item for item, names in named if (not wanted or wanted & names) and not unwanted & names]
        # The parameters of one function often share objects, so they stay together and in order.
        ours = set(sorted({item.nodeid.partition("[")[0] for item in chosen})[number::count])
        chosen = [item for item in chosen if item.nodeid.partition("[")[0] in ours]
        items[:] = [item for item in chosen if self._names[item.nodeid] not in done]
        events.emit("collected", tests=[self._names[item.nodeid] for item in items])

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._ends[nodeid] = {"outcome": "passed"}
        self._running, self._went_online, self._seconds = self._names[nodeid], False, 0.0
        events.emit("testing", test=self._running)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        outcome: Any = yield
        report = outcome.get_result()
        if not report.passed and self._ends[item.nodeid]["outcome"] == "passed":
            told = _described(call.excinfo.value) if call.excinfo else {"message": str(report.longrepr)}
            self._ends[item.nodeid] = dict(told, outcome=report.outcome, where=report.when)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._seconds += report.duration
        # A subtest's failure comes only this way.
        if report.failed and self._ends[report.nodeid]["outcome"] == "passed":
            lines = str(report.longrepr)[-events.TEXT_LIMIT :]
            self._ends[report.nodeid] = {
                "outcome": "failed",
                "type": "AssertionError",
                "traceback": lines,
                "where": "call",
            }

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        events.emit("tested", test=self._names[nodeid], seconds=self._seconds, **self._ends.pop(nodeid))

    def _tell_of_file(self, **fields: Any) -> None:
        events.emit("tested", test=self._selection["file"], where="collect", **fields)


def main() -> None:
    selection = json.loads(sys.argv.pop())
    # The project's own options ask for coverage, parallel runs and the like.
    options = [
        "-q",
        "-o",
        "addopts=",
        "-o",
        "required_plugins=",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:faulthandler",
        "--tb=line",
        *selection["options"],
    ]
    if selection["file"].startswith("inside/"):
        _graft(selection["file"].split("/")[1:-1])
        options.append("--import-mode=append")
    listener = Listener(selection)
    if hasattr(sys, "addaudithook") and selection["offline"]:
        sys.addaudithook(listener.audit)
    pytest.main([*options, "-W", "ignore::pytest.PytestWarning", selection["file"]], plugins=[listener])


def _graft(folders: List[str]) -> None:
    """Makes the installed package find the tests that were moved out of it, in place of its own."""
    os.environ["PY_IGNORE_IMPORTMISMATCH"] = "1"
    for depth in range(1, len(folders) + 1):
        marker = Path(_WORK, "inside", *folders[:depth], "__init__.py")
        package = None if marker.exists() else importlib.import_module(".".join(folders[:depth]))
        if package is None or not getattr(package, "__file__", None):
            return
        package.__path__.insert(0, str(marker.parent))
        # By this, pytest names a test's module as if it still lay in the package.
        marker.touch()


def _selectors(name: str) -> "set[str]":
    """The name, and those of the function and the classes that it belongs to."""
    parts = name.partition("[")[0].split("::")
    return {name, *("::".join(parts[:length]) for length in range(1, len(parts) + 1))}


def _described(error: BaseException) -> Dict[str, Any]:
    """Without pytest's own frames, and its wrappers of what a file raised on import."""
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and (error.__cause__ or error.__context__):
        error = error.__cause__ or error.__context__ or error
    trace = error.__traceback__
    while trace and trace.tb_next and not trace.tb_frame.f_code.co_filename.startswith(_WORK):
        trace = trace.tb_next
    told = events.described(error.with_traceback(trace))
    # A lookup of a fixture has no text of its own.
    return dict(told, message=f"fixture {error.argname!r} not found") if hasattr(error, "argname") else told


_WORK = os.getcwd() + os.sep
