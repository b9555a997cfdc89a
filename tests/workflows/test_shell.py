"""`repro shell`, on each backend."""

import os
import pty
import subprocess

import pytest
from toy import REPRO, SCRIPT, assert_one_line

CELL = "train_twice[old-toylib-1.3-slow]"


@pytest.fixture(params=["local", "sandbox", "docker"])
def backend(request, project):
    if request.param == "docker" and project.repro("doctor", "--backend=docker").returncode:
        pytest.skip("NO DOCKER ENGINE: run `sudo docker/with-private-engine make test`")
    return f"--backend={request.param}"


def typed(project, text, *arguments):
    with project.write("typed.txt", text).open() as keys:
        return project.repro("shell", *arguments, stdin=keys)


def test_a_command_a_shell_and_the_debugger(project, backend):
    project.write("bug.py", "import sys\nprint(sys.version[:3])\n" + SCRIPT)
    done = project.repro("shell", CELL, backend, "--", "python", "bug.py")
    assert (done.returncode, done.stdout) == (1, "3.6\n") and "ValueError: already trained" in done.stderr
    done = typed(project, 'python "$CELL"\nexit 7\n', CELL, backend)
    assert done.returncode == 7 and "ValueError: already trained" in done.stderr
    assert (
        project.repro("shell", CELL.replace("]", "-control]"), backend, "--", "sh", "-c", 'python "$CELL"').returncode
        == 0
    )
    assert "('slow', 1)" in typed(project, "continue\np kind, self.rounds\nquit\nquit\n", CELL, backend, "--pdb").stdout
    writes = "import toylib; open(toylib.__file__, 'a')"
    assert project.repro("shell", CELL, backend, "--", "python", "-c", writes).returncode == 1


def test_on_a_terminal(project, backend):
    ours, theirs = pty.openpty()
    shell = project.start(REPRO, "shell", CELL, backend, stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL)
    os.close(theirs)
    os.write(ours, b"test -t 0 && exit 5\n")
    assert shell.wait(120) == 5
    os.close(ours)


def test_a_scripts_cell_gets_the_versions_of_its_run(project):
    project.write("bug.py", SCRIPT)
    (cell,) = project.json("try", "bug.py", "--across=toylib==1.5", "--with=helper==1.0", "--out=out")[1]["cells"]
    pins = project.repro("shell", cell["id"], "--results=out/results.json", "--pins").stdout.splitlines()
    assert pins[0].startswith("# Python 3.6") and {"toylib==1.5", "helper==1.0"} <= set(pins)
    assert project.repro("shell", cell["id"], "--", "python", "bug.py").returncode == 1


def test_mistakes(project):
    assert_one_line(project.repro("shell", "train_twice[old-toylib-1.3-slew]"), 2, CELL)
    assert_one_line(project.repro("shell", "train_twise"), 2, "train_twice")
    assert_one_line(project.repro("shell", CELL, "--", "no-such-program"), 127, "no-such-program")
