"""Progress on a terminal, and in a log."""

import os
import pty
import re
from contextlib import suppress

from toy import REPRO, SCRIPT


def on_a_terminal(project, *arguments):
    ours, theirs = pty.openpty()
    run = project.start(REPRO, *arguments, stdout=theirs, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while piece := os.read(ours, 2**16):
            shown += piece
    os.close(ours)
    assert run.wait() == 0
    return shown.decode()


def lasting(shown):
    return re.sub(r"\x1b7.*?\x1b8|\x1b\[[\d;]*[Km]|\r", "", shown)


def test_a_terminal_gets_one_status_and_a_log_gets_lines(project):
    project.write("bug.py", SCRIPT)
    arguments = ("try", "bug.py", "--across=toylib>=1.3,<=1.5")
    shown, logged = on_a_terminal(project, *arguments), project.repro(*arguments)
    assert "[2 left" in shown and lasting(shown) == logged.stdout
    assert "repro: [3/3]" in logged.stderr and "\x1b" not in logged.stderr


def test_pytests_dots_stay_on_their_line(project):
    shown = on_a_terminal(project, "run")
    assert "3 left" in shown and re.search(r"(?m)^\.x\.x +\[100%\]$", lasting(shown))
