"""The keeper. The first line of standard input holds the settings, and each later line a job."""

import os
import shutil
import signal
import sys
import tempfile

from repro.worker import processes, supervisor


def main() -> None:
    # Python put the working folder first; cells must not import from there.
    del sys.path[0]
    scratch = tempfile.mkdtemp(prefix="repro-")
    os.chdir(scratch)
    processes.adopt_orphans()
    child = os.fork()
    if child == 0:
        supervisor.main(scratch)
    signal.signal(signal.SIGTERM, lambda *_: processes.kill(child))
    # Not reaped yet, so that its id cannot pass to another process while the handler may use it.
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    processes.kill_children()
    shutil.rmtree(scratch, ignore_errors=True)


main()
