"""No cell can change the cache, whichever way the kernel offers, and whoever we are."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from toy import case

ATTEMPTS = """
def attempts(folder, file):
    import ctypes
    libc, place = ctypes.CDLL(None), folder.encode()
    libc.umount2(place, 2), libc.mount(None, place, None, 0x20 | 0x1000, None)
    changed = []
    for way, attempt in enumerate([
        lambda: open(folder + "/new", "w"), lambda: open(file, "a"), lambda: os.truncate(file, 0),
        lambda: os.unlink(file), lambda: os.rename(file, file + "2"), lambda: os.mkdir(folder + "/made"),
        lambda: open("/proc/{}/root{}/new".format(OUTSIDE, folder), "w"),
    ]):
        try:
            attempt()
            changed.append(way)
        except OSError:
            pass
    return changed
"""
PROGRAM = f"""
import os, sys
from repro.worker import read_only
OUTSIDE = os.getppid()
{ATTEMPTS}
way, user, top = sys.argv[1:]
if int(user) != os.getuid():
    os.setgid(int(user)), os.setuid(int(user))
    read_only._libc.prctl(4, 1)
getattr(read_only, way)(top + "/cache")
open(top + "/beside/allowed", "w").close()
print(attempts(top + "/cache", top + "/cache/file"))
"""


@pytest.mark.parametrize("way", ["by_mount", "by_landlock"])
@pytest.mark.parametrize("user", sorted({os.getuid(), os.getuid() or 65534}))
def test_each_way_protects_the_folder_and_no_other(way, user):
    with tempfile.TemporaryDirectory() as top:
        for name in ("cache", "beside"):
            Path(top, name).mkdir()
        Path(top, "cache/file").write_text("kept")
        for path in (Path(top), *Path(top).rglob("*")):
            os.chown(path, user, -1)
        done = subprocess.run([sys.executable, "-c", PROGRAM, way, str(user), top], capture_output=True, text=True)
        if f"in {way}" in done.stderr:
            pytest.skip(f"this kernel refuses it: {done.stderr.splitlines()[-1]}")
        assert done.stdout == "[]\n", done.stderr


@pytest.mark.parametrize("mode", [[], ["--fresh"]])
def test_a_cell_cannot_change_the_cache(make_project, mode):
    body = "OUTSIDE = 1\n" + ATTEMPTS + "real = os.path.realpath(faults.__file__)\n"
    body += (
        "with trigger(): assert attempts(os.path.dirname(real), real) + attempts(sys.base_prefix, os.__file__) == []"
    )
    project = make_project({"meddles": case(body.replace("OUTSIDE = 1", f"OUTSIDE = {os.getpid()}"))})
    project.pytest(*mode)
    assert [*project.verdicts().values()] == ["pass"]
