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
    signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGKILL))
    os.waitpid(child, 0)
    processes.kill_children()
    shutil.rmtree(scratch, ignore_errors=True)


main()
