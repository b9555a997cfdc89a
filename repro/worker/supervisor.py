"""Reads jobs from the harness, runs them side by side, and answers each with an observation."""

import json
import os
import platform
import socket
import sys
import threading
import time
from pathlib import Path
from typing import Any, Dict, NoReturn

from repro.worker import environments, folders, processes, sham, watch, zygote
from repro.worker.zygote_pool import ZygotePool


class Supervisor:
    def __init__(self, scratch: str, zygotes: ZygotePool, bare_pid: int) -> None:
        self._scratch = Path(scratch)
        self._zygotes = zygotes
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
        folders.remove(folder)
        with self._answering:
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()

    def _observe(self, folder: Path, job: Dict[str, Any]) -> Dict[str, Any]:
        files_before = folders.prepare(folder, job)
        with self._zygotes.zygote_for(job) as parent:
            own = None if parent.environment else str(folder / "env")
            if own:
                environments.create(own, job["layers"], job["hides"], job["copied"], bool(job["script"]))
            if own and job["sham"]:
                sham.install(os.path.join(own, environments.SITE), job["sham"])
            started = time.monotonic()
            child = parent.fork({"job": str(folder), "environment": own}, [])
            try:
                ending = watch.until_ended(child, folder, job)
            finally:
                child.close()
                # A living cell adopts its own orphans, so ours are all from cells that have ended.
                with self._sweeping:
                    processes.kill_children(spare=self._bare_pid)
        sites = [
            os.path.join(prefix or "", environments.SITE) for prefix in [own or parent.environment, *job["layers"]]
        ]
        roots = [*sites, *sys.path, str(folder / "work"), str(folder)]
        return dict(
            watch.gather(child, ending, folder, roots),
            files=folders.written(folder, job, files_before) if job["writes"] else {},
            seconds=time.monotonic() - started,
            python=platform.python_version(),
            roots=roots,
            sites=sites,
            work=str(folder / "work"),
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
        supervisor = Supervisor(scratch, ZygotePool(ours, settings["preload"], settings["subjects"]), bare_pid)
        for line in sys.stdin.buffer:
            threading.Thread(target=supervisor.answer, args=(json.loads(line.decode()),)).start()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)
