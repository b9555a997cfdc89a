"""What runs beside what. No test here measures time: each waits for the event that it expects."""

import queue
import threading
from types import SimpleNamespace

import msgspec
import psutil
import pytest
from toy import case

from repro import backends
from repro.backends.protocol import Placed
from repro.catalogue.cases import Catalogue
from repro.model.artifacts import Artifact
from repro.model.cells import Cell
from repro.model.environment import Environment
from repro.model.results import Subject
from repro.planning.selection import plan
from repro.running.cell import Options
from repro.running.queue import CellQueue
from repro.running.runner import Runner
from repro.sources.scripts import script_of
from repro.support import machine

GIB = 2**30
MEETS_THE_OTHER = """
    open(os.path.join({folder!r}, str(turn)), "w").close()
    with trigger():
        while len(os.listdir({folder!r})) < 2:
            time.sleep(0.01)
"""


class WatchedBackend:
    """Stands in for the machine: it notes what is built and alive, and its workers run nothing."""

    name = "local"

    def __init__(self, stack_count):
        self.all_built, self.built_during_first_cell = threading.Event(), None
        self.built, self.started, self.alive, self.most_alive = [], [], set(), 0
        self._stack_count = stack_count

    def check(self):
        pass

    def holds(self, artifact, stack):
        return True

    def build(self, stack):
        self.built.append(stack.name)
        if len(self.built) == self._stack_count:
            self.all_built.set()

    def start(self, stack, bundle):
        answers = queue.SimpleQueue()
        self.started.append(stack.name)
        self.alive.add(stack.name)
        self.most_alive = max(self.most_alive, len(self.alive))

        def send(line):
            job = msgspec.json.decode(line)
            if "id" in job:
                if self.built_during_first_cell is None:
                    self.built_during_first_cell = self.all_built.wait(30)
                answers.put(msgspec.json.encode({"id": job["id"], "observation": {"ending": "exit", "events": []}}))

        def close():
            self.alive.discard(stack.name)
            answers.put(None)

        return SimpleNamespace(
            send=send, close=close, lines=lambda: iter(answers.get, None), place=lambda _: Placed("/layer", [])
        )


@pytest.fixture
def backend_after_a_run(monkeypatch, tmp_path):
    catalogue = Catalogue()
    cells = [cell for cell in plan(catalogue, full=True) if cell.reproduction.name == "lstm_copy_value_net"]
    backend = WatchedBackend(len({cell.environment.stack for cell in cells}))
    monkeypatch.setenv("REPRO_CACHE", str(tmp_path))
    monkeypatch.setattr(backends, "create", lambda *_: backend)
    with Runner(catalogue, Options(slots=1)) as runner:
        runner.run(cells)
    return backend


def test_later_stacks_are_built_while_the_first_cell_runs(backend_after_a_run):
    assert backend_after_a_run.built_during_first_cell


def test_each_stack_is_loaded_once_and_few_stay_alive(backend_after_a_run):
    backend = backend_after_a_run
    assert sorted(backend.started) == sorted(set(backend.built)) and len(backend.started) > 10
    assert (backend.most_alive, backend.alive) == (2, set())


@pytest.mark.skipif(machine.slots() < 2, reason="it needs two cores")
def test_cells_run_side_by_side_without_being_asked(make_project, tmp_path):
    (tmp_path / "arrived").mkdir()
    body = MEETS_THE_OTHER.format(folder=str(tmp_path / "arrived"))
    project = make_project({"meets": case(body, extra="params={'turn': [1, 2]}", arguments="turn")})
    project.pytest()
    assert [*project.verdicts().values()] == ["pass", "pass"]


@pytest.mark.parametrize(
    ("available", "container_limit", "slots"),
    [(64, None, 8), (7, None, 3), (1, None, 1), (64, "max", 8), (64, 4 * GIB, 2), (5, 9223372036854771712, 2)],
)
def test_memory_bounds_the_cells_that_run_at_once(monkeypatch, tmp_path, available, container_limit, slots):
    if container_limit:
        (tmp_path / "limit").write_text(f"{container_limit}\n")
    monkeypatch.setattr(machine, "CONTAINER_LIMITS", [tmp_path / "limit"])
    monkeypatch.setattr(machine, "cores", lambda: 8)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=available * GIB))
    assert machine.slots() == slots


@pytest.mark.parametrize(("rivals", "runs"), [(0, 1), (3, 2)])
def test_a_hang_runs_again_alone_only_if_it_had_to_wait_for_a_processor(make_project, tmp_path, rivals, runs):
    body = f"""
        print("run", file=open({str(tmp_path / "log")!r}, "a"))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        for _ in range({rivals}):
            subprocess.Popen(["sh", "-c", "while :; do :; done"])
        with trigger():
            faults.hang()
    """
    project = make_project({"hangs": case(body, symptom='Hangs("toylib.faults:hang", after=1)')})
    project.pytest()
    assert ([*project.verdicts().values()], len((tmp_path / "log").read_text().split())) == (["bug"], runs)


def test_two_threads_start_with_runs_that_share_no_import(tmp_path):
    stack, script = Catalogue().matrix.stack("py3.12"), script_of(b"pass", tmp_path / "bug.py", None)
    first_imports = {"1": "numpy", "2": "numpy", "3": "gym", "4": "numpy"}

    def on(version, helper):
        library, other = Artifact("lib", version, "lib.whl", version), Artifact("helper", helper, "helper.whl", helper)
        return Cell(script, Environment(stack, Subject("release", "lib", version), version, library, (), (other,)))

    cells = [on("1", "old"), on("2", "old"), on("4", "new"), on("3", "new")]
    waiting = CellQueue(cells, lambda cell: [first_imports[cell.environment.subject.id]])
    one, other = waiting.take(False), waiting.take(True)
    assert [next(thread).environment.subject.id for thread in (one, other, one, other)] == ["1", "3", "2", "4"]
