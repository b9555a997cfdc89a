"""Runs a shell, or a command, in a cell's environment.

python -m repro.worker.shell SETTINGS_FILE FOLDER_TO_PROTECT COMMAND...
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List

from repro.worker import environments, folders, read_only

_RUNS_THE_CASE = """\
import os, shutil, tempfile
from repro.worker.cell import case_call

os.chdir(shutil.copytree({start!a}, os.path.join(tempfile.mkdtemp(), "work")))
case_call({job!a})()
"""


def main(settings: Path, protected: str, command: List[str]) -> int:
    job = json.loads(settings.read_text())
    scratch = Path(tempfile.mkdtemp(prefix="repro-"))
    try:
        if protected:
            read_only.protect(protected)
        _prepare(scratch, job)
        # With no folder of the user's to work in, the files that came with the settings are there instead.
        here = job["folder"] or shutil.copytree(str(settings.parent / "files"), str(scratch / "work"))
        # Ctrl-C is for the command. A handler is not inherited, where ignoring it would be.
        signal.signal(signal.SIGINT, lambda *_: None)
        shell = [shutil.which("bash"), "--norc"] if shutil.which("bash") else ["sh"]
        status = subprocess.call(command or list(filter(None, shell)), cwd=here)
        return status if status >= 0 else 128 - status
    except OSError as error:
        print(f"repro: Cannot run it: {error}. Check the command.", file=sys.stderr)
        return 127
    finally:
        folders.remove(scratch)


def _prepare(scratch: Path, job: Dict[str, Any]) -> None:
    for name in ("home", "tmp", "start"):
        (scratch / name).mkdir()
    folders.write_files(scratch / "start", job.pop("files"))
    environments.create(str(scratch / "env"), job)
    environments.activate(str(scratch / "env"))
    os.environ.update(job["variables"], HOME=str(scratch / "home"), TMPDIR=str(scratch / "tmp"), PS1="(repro) $ ")
    if job["module"]:
        (scratch / "cell.py").write_text(_RUNS_THE_CASE.format(start=str(scratch / "start"), job=job))
        os.environ["CELL"] = str(scratch / "cell.py")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
