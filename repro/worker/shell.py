"""Runs a shell, or a command, in a cell's environment.

python -m repro.worker.shell SETTINGS_FILE FOLDER_TO_PROTECT COMMAND...
"""

import base64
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
import importlib, os, pathlib, shutil, tempfile

case = getattr(importlib.import_module({module!a}), {attribute!a})
os.chdir(shutil.copytree({start!a}, os.path.join(tempfile.mkdtemp(), "work")))
offered = dict({params!a}, control={control}, tmp_path=pathlib.Path.cwd())
case.body(**{{name: offered[name] for name in case.body.__code__.co_varnames[: case.body.__code__.co_argcount]}})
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
    for name, content in job["files"].items():
        (scratch / "start" / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / "start" / name).write_bytes(base64.b64decode(content))
    environments.create(str(scratch / "env"), job)
    environments.activate(str(scratch / "env"))
    os.environ.update(job["variables"], HOME=str(scratch / "home"), TMPDIR=str(scratch / "tmp"), PS1="(repro) $ ")
    if job["module"]:
        (scratch / "cell.py").write_text(_RUNS_THE_CASE.format(start=str(scratch / "start"), **job))
        os.environ["CELL"] = str(scratch / "cell.py")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
