"""The supervisor's side of the zygotes: starts them, keeps the useful ones, and picks one for a job."""

import json
import os
import select
import socket
import tempfile
import threading
import time
from collections import OrderedDict
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Set

from repro.worker import environments, folders, processes, zygote

OUTPUT_LIMIT = 16384
STACK_IMPORT_SECONDS = 600


class WorkerFault(Exception):
    """The worker, not the cell, failed."""


class Child:
    """A process that a zygote forked for us."""

    def __init__(self, control: socket.socket, order: zygote.Order, extra_fds: List[int]) -> None:
        self._report, report_end = os.pipe()
        self._printing, printing_end = os.pipe()
        self._errors, errors_end = os.pipe()
        self._open = [self._printing, self._errors]
        self.output = b""
        """The end of both its streams."""
        self.printed = b""
        """The start of its standard output."""
        self.status: Optional[int] = None
        try:
            zygote.send(control, order, [report_end, printing_end, errors_end, *extra_fds])
        finally:
            for end in (report_end, printing_end, errors_end):
                os.close(end)
        self.pid = self._read_report()

    def wait(self, seconds: float, also: Optional[socket.socket] = None) -> bool:
        """Keep the end of the output until the child ends or `also` is readable; false if time ran out."""
        deadline = time.monotonic() + seconds
        while self.status is None:
            awaited = [self._report] + ([also.fileno()] if also else [])
            remaining = max(0.0, deadline - time.monotonic())
            ready, _, _ = select.select(awaited + self._open, [], [], remaining)
            for pipe in [pipe for pipe in self._open if pipe in ready]:
                chunk = os.read(pipe, 2**20)
                self.output = (self.output + chunk[-OUTPUT_LIMIT:])[-OUTPUT_LIMIT:]
                if pipe == self._printing:
                    self.printed += chunk[: OUTPUT_LIMIT - len(self.printed)]
                if not chunk:
                    self._open.remove(pipe)
            if self._report in ready:
                self.status = self._read_report()
            elif also and also.fileno() in ready:
                return True
            elif not remaining:
                return False
        return True

    def kill(self) -> None:
        if self.status is None:
            processes.kill(self.pid)
            self.wait(60)

    def close(self) -> None:
        for pipe in (self._report, self._printing, self._errors):
            os.close(pipe)

    def _read_report(self) -> int:
        number = os.read(self._report, 10)
        if not number:
            raise WorkerFault("a worker process was killed")
        return int(number)


class Zygote:
    def __init__(self) -> None:
        self.control: Optional[socket.socket] = None
        self.modules: Set[str] = set()
        self.failure = ""
        self.users = 0
        self.environment: Optional[str] = None
        self._child: Optional[Child] = None
        self._starting = threading.Lock()

    def start(
        self, parent: "Zygote", imports: List[str], seconds: float, job: Optional[Dict[str, Any]] = None, kind: str = ""
    ) -> bool:
        """Start once, in the job's environment; later callers wait for the first. False if the imports failed.

        Its `kind` may be "new", for a new interpreter, or "step", for one import that cells can take over."""
        with self._starting:
            if self._child is None:
                if job is not None:
                    self.environment = os.path.abspath(tempfile.mkdtemp(prefix="env-", dir=environments.FOLDER))
                    environments.create(self.environment, job)
                    environments.freeze(self.environment)
                variables = job["variables"] if job else {}
                order = {"environment": self.environment, "variables": variables, "imports": imports, "kind": kind}
                ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
                with theirs:
                    self._child = parent.fork(order, [theirs.fileno()])
                answer = ours.recv(2**20) if self._child.wait(seconds, also=ours) else b""
                if answer:
                    self.control, self.modules = ours, set(json.loads(answer.decode()))
                else:
                    ours.close()
                    self._child.kill()
                    last_lines = self._child.output.decode(errors="replace").strip().splitlines()[-1:]
                    self.failure = "".join(last_lines) or f"wait status {self._child.status}"
        return self.control is not None

    @property
    def outputs(self) -> List[str]:
        """What its imports wrote to standard output, and to standard error."""
        assert self._child is not None
        printed = self._child.printed
        return [text.decode(errors="replace") for text in (printed, self._child.output.replace(printed, b"", 1))]

    def fork(self, order: zygote.Order, extra_fds: List[int]) -> Child:
        assert self.control is not None
        return Child(self.control, order, extra_fds)

    def retire(self) -> None:
        if self.control is not None:
            self.control.close()
        if self._child is not None:
            self._child.close()
        if self.environment:
            folders.remove(Path(self.environment))


class ZygotePool:
    def __init__(self, bare: socket.socket, preload: List[str], capacity: int) -> None:
        self.bare = Zygote()
        self.bare.control = bare
        self._stack = Zygote()
        self._preload = preload
        self._capacity = capacity
        self._subjects: OrderedDict[str, Zygote] = OrderedDict()
        self._lock = threading.Lock()

    def load_stack(self) -> bool:
        return self._stack.start(self.bare, self._preload, STACK_IMPORT_SECONDS)

    @contextmanager
    def zygote_for(self, job: Dict[str, Any]) -> Iterator[Zygote]:
        if job["fresh"]:
            yield self.bare
            return
        if not self.load_stack():
            raise WorkerFault("the stack cannot be imported: " + self._stack.failure)
        shammed = [job["sham"]["file"].partition("/")[0].partition(".")[0]] if job["sham"] else []
        shadowed = self._stack.modules.intersection(job["provides"] + environments.modules_of(job["hides"]) + shammed)
        if shammed or job["traces_reach"]:
            yield self.bare if shadowed else self._stack
            return
        parent, imports = (self.bare, self._preload) if shadowed else (self._stack, [])
        imports = imports + job["imports"]
        with self._subject(json.dumps([job["layers"], job["hides"], job["variables"], imports])) as subject:
            # A subject that cannot be imported ahead is left to the cell, which then shows why.
            yield subject if subject.start(parent, imports, job["timeout"], job) else parent

    @contextmanager
    def _subject(self, key: str) -> Iterator[Zygote]:
        with self._lock:
            subject = self._subjects.setdefault(key, Zygote())
            self._subjects.move_to_end(key)
            subject.users += 1
            idle = [name for name, known in self._subjects.items() if not known.users]
            for name in idle[: max(0, len(self._subjects) - self._capacity)]:
                self._subjects.pop(name).retire()
        try:
            yield subject
        finally:
            with self._lock:
                subject.users -= 1
