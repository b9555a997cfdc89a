"""The harness's side of the workers: sends jobs, matches answers, and bounds how many are alive."""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

import msgspec

from repro.backends.protocol import Backend, Channel, Placed
from repro.model.artifacts import Artifact
from repro.model.job import Folder, Job
from repro.model.observation import Observation
from repro.model.stack import Stack
from repro.support.errors import HarnessError
from repro.support.single_flight import SingleFlight

# Beyond the job's own limits: enough for the slowest import of a stack.
PATIENCE_SECONDS = 700
SUITE_SECONDS = 24 * 3600


class _Reply(msgspec.Struct):
    id: int
    observation: Observation | None = None
    fault: str = ""


class Worker:
    def __init__(self, channel: Channel, stack: Stack, slots: int) -> None:
        self.channel = channel
        self.broken = False
        self._ids = itertools.count()
        self._waiting: dict[int, Future[_Reply]] = {}
        self._placed: SingleFlight[Artifact, Placed] = SingleFlight()
        self._folders: SingleFlight[Folder, str] = SingleFlight()
        self._sending = threading.Lock()
        self._noise = ""
        self._send({"preload": stack.preload, "subjects": 2 * slots})
        threading.Thread(target=self._receive, daemon=True).start()

    def place(self, artifact: Artifact) -> Placed:
        return self._placed.get(artifact, lambda: self.channel.place(artifact))

    def place_folder(self, folder: Folder) -> str:
        return self._folders.get(folder, lambda: self.channel.place_folder(folder))

    def load_stack(self) -> None:
        """Returns at once."""
        self._send({})

    def observe(self, job: Job) -> Observation:
        number = next(self._ids)
        future = self._waiting[number] = Future()
        try:
            self._send(msgspec.structs.replace(job, id=number))
            answer = future.result(
                0 if self.broken else SUITE_SECONDS if job.is_suite else 2 * job.timeout + PATIENCE_SECONDS
            )
        except TimeoutError:
            answer = _Reply(number, fault=self._noise or "it does not answer")
        finally:
            self._waiting.pop(number, None)
        if answer.observation is None:
            self.broken = True
            raise HarnessError(f"The worker failed: {answer.fault}. Run again; if it persists, run `repro doctor`.")
        return answer.observation

    def _send(self, message: object) -> None:
        try:
            with self._sending:
                self.channel.send(msgspec.json.encode(message) + b"\n")
        except OSError, ValueError:
            self.broken = True

    def _receive(self) -> None:
        try:
            for line in self.channel.lines():
                try:
                    answer = msgspec.json.decode(line, type=_Reply)
                except msgspec.DecodeError:
                    self._noise = line.decode(errors="replace").strip()[:300]
                    continue
                if future := self._waiting.pop(answer.id, None):
                    future.set_result(answer)
        finally:
            self.broken = True
            for number, future in list(self._waiting.items()):
                future.set_result(_Reply(number, fault=self._noise or "it was killed"))


class _Seat:
    """A stack's place in the pool."""

    def __init__(self) -> None:
        self.worker: Worker | None = None
        self.users = 0
        self.starting = threading.Lock()


class WorkerPool:
    """One worker for each stack in use. Idle ones beyond the capacity end, the least recently used first."""

    def __init__(self, backend: Backend, bundle: Artifact, slots: int) -> None:
        self._backend, self._bundle, self._slots = backend, bundle, slots
        self._seats: OrderedDict[Stack, _Seat] = OrderedDict()
        self._retired: list[_Seat] = []
        self._built: SingleFlight[Stack, None] = SingleFlight()
        self._lock = threading.Lock()
        self._closed = False

    def build(self, stack: Stack) -> None:
        self._built.get(stack, lambda: self._backend.build(stack))

    @contextmanager
    def worker(self, stack: Stack) -> Iterator[Worker]:
        self.build(stack)
        seat = self._take(stack)
        try:
            with seat.starting:
                if self._closed:
                    raise HarnessError("The run was stopped.")
                worker = seat.worker = seat.worker or Worker(
                    self._backend.start(stack, self._bundle), stack, self._slots
                )
            yield worker
        finally:
            with self._lock:
                seat.users -= 1

    def close(self) -> None:
        with self._lock:
            self._closed = True
            seats = [*self._seats.values(), *self._retired]
        endings = [threading.Thread(target=_end, args=(seat,)) for seat in seats]
        for ending in endings:
            ending.start()
        for ending in endings:
            ending.join()

    def _take(self, stack: Stack) -> _Seat:
        with self._lock:
            seat = self._seats.pop(stack, None) or _Seat()
            if seat.worker and seat.worker.broken:
                self._retired.append(seat)
                seat = _Seat()
            seat.users += 1
            self._seats[stack] = seat
            idle = [name for name, other in self._seats.items() if not other.users]
            self._retired += [self._seats.pop(name) for name in idle[: max(0, len(self._seats) - self._slots - 1)]]
            unused = [other for other in self._retired if not other.users]
            self._retired = [other for other in self._retired if other.users]
        for other in unused:
            _end(other)
        return seat


def _end(seat: _Seat) -> None:
    with seat.starting:
        if seat.worker:
            seat.worker.channel.close()
