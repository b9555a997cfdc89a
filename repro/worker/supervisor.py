"""Reads jobs from the harness, runs them side by side, and answers each with an observation."""

import json
import os
import platform
import socket
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Dict, List, NoReturn, Optional

from repro.worker import environments, folders, processes, sham, watch, zygote
from repro.worker.import_tree import ImportTree, Node, notes_in, worth_sharing
from repro.worker.zygote_pool import ZygotePool


class Supervisor:
    def __init__(self, scratch: str, zygotes: ZygotePool, imports: ImportTree, bare_pid: int) -> None:
        self._scratch = Path(scratch)
        self._zygotes, self._imports = zygotes, imports
        self._bare_pid = bare_pid
        self._sweeping = threading.Lock()
        self._answering = threading.Lock()

    def answer(self, job: Dict[str, Any]) -> None:
        folder = self._scratch / str(job["id"])
        try:
            reply: Dict[str, Any] = {"observation": self._observe(folder, job)}
        except Exception as error:
            reply = {"fault": str(error) or repr(error)}
        # Lone surrogates, from bytes that are not text, are not valid JSON to the harness.
        line = json.dumps(dict(reply, id=job["id"]), ensure_ascii=False).encode(errors="replace")
        # The next cell must have the disk to itself, but need not wait for the links of this one's environment to go.
        for name in ("work", "home", "tmp"):
            folders.remove(folder / name)
        with self._answering:
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()
        self._clear(folder)

    def _clear(self, folder: Path) -> None:
        folders.remove(folder)
        folders.remove(self._environment_folder(folder))

    def _environment_folder(self, folder: Path) -> Path:
        return self._scratch / environments.FOLDER / folder.name

    def _observe(self, folder: Path, job: Dict[str, Any]) -> Dict[str, Any]:
        while True:
            observation = self._attempt(folder, dict(job, taken={}, is_witnessed=False))
            if observation is not None:
                return observation
            self._clear(folder)

    def _attempt(self, folder: Path, job: Dict[str, Any]) -> Optional[Dict[str, Any]]:
        """None if the run took imports from a zygote that a new interpreter would not have done so."""
        files_before = folders.prepare(folder, job)
        with ExitStack() as held:
            parent = held.enter_context(self._zygotes.zygote_for(job))
            path: List[Node] = []
            own = None if parent.environment else str(self._environment_folder(folder) / "env")
            if own:
                origins = environments.create(own, job, job["copied"])
                if job["sham"]:
                    sham.install(os.path.join(own, environments.SITE), job["sham"])
                if job["shares_imports"]:
                    path = held.enter_context(self._imports.path_for(job, origins, folder))
                    job.update(taken={node.module: node.outputs for node in path[1:]})
                    job.update(is_witnessed=self._imports.is_witnessed(job))
            (folder / "job").write_text(json.dumps(job))
            started = time.monotonic()
            child = (path[-1] if path else parent).fork({"job": str(folder), "environment": own}, [])
            try:
                ending, was_held_up = watch.until_ended(child, folder, job)
            finally:
                child.close()
                # A living cell adopts its own orphans, so ours are all from cells that have ended.
                with self._sweeping:
                    processes.kill_children(spare=self._bare_pid)
            seconds, notes = time.monotonic() - started, notes_in(folder)
            if job["shares_imports"] and not self._imports.accepts(job, notes, ending, seconds):
                return None
        prefixes = [own or parent.environment, *(node.environment for node in path), *job["layers"]]
        sites = [os.path.join(prefix, environments.SITE) for prefix in prefixes if prefix]
        roots = [*sites, *sys.path, str(folder / "work"), str(folder), str(self._environment_folder(folder))]
        return dict(
            watch.gather(child, ending, folder, roots),
            files=folders.written(folder, job, files_before) if job["writes"] else {},
            seconds=seconds,
            python=platform.python_version(),
            roots=roots,
            sites=sites,
            work=str(folder / "work"),
            shared=list(job["taken"]),
            heavy_imports=worth_sharing(job, notes),
            was_held_up=was_held_up,
        )


def main(scratch: str) -> NoReturn:
    try:
        processes.adopt_orphans()
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        # Forked before any thread exists and before standard input is buffered.
        bare_pid = os.fork()
        if bare_pid == 0:
            ours.close()
            nothing = os.open(os.devnull, os.O_RDWR)
            os.dup2(nothing, 0)
            os.dup2(nothing, 1)
            zygote.main(theirs)
        theirs.close()
        settings = json.loads(sys.stdin.buffer.readline().decode())
        zygotes = ZygotePool(ours, settings["preload"], settings["subjects"])
        imports = ImportTree(zygotes.bare, bool(settings["preload"]), settings["subjects"])
        supervisor = Supervisor(scratch, zygotes, imports, bare_pid)
        for line in sys.stdin.buffer:
            job = json.loads(line.decode())
            threading.Thread(target=partial(supervisor.answer, job) if job else zygotes.load_stack).start()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)
