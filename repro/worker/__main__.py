"""The keeper. The first line of standard input holds the settings, and each later line a job.
An empty job asks it to import the stack ahead.

An argument names a folder that no cell may change."""

import os
import signal
import sys
import tempfile
from pathlib import Path

from repro.worker import environments, folders, processes, read_only, supervisor

_UNPROTECTED = (
    "this kernel offers neither user namespaces nor Landlock, so cells could change the cache. Use --backend=docker"
)


def main() -> None:
    # Python put the working folder first; cells must not import from there.
    del sys.path[0]
    scratch = os.path.realpath(tempfile.mkdtemp(prefix="repro-"))
    os.chdir(scratch)
    os.mkdir(environments.FOLDER)
    processes.adopt_orphans()
    child = os.fork()
    if child == 0:
        try:
            for folder in filter(None, sys.argv[1:]):
                read_only.protect(folder, environments.FOLDER)
        except OSError:
            print(_UNPROTECTED)
            os._exit(1)
        supervisor.main(scratch)
    signal.signal(signal.SIGTERM, lambda *_: processes.kill(child))
    # Not reaped yet, so that its id cannot pass to another process while the handler may use it.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # All at once, since each zygote takes a while to give back its memory.
    for member in processes.family(os.getpid())[1:]:
        processes.kill(member)
    processes.kill_children()
    folders.remove(Path(scratch))


main()
