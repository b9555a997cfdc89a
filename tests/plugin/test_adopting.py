"""Runs docs/adopting.md as it is written, on the real index."""

import os
import re
import subprocess
from pathlib import Path

from toy import REPRO

PAGE = (Path(__file__).parents[2] / "docs/adopting.md").read_text()


def test_the_example(tmp_path, env):
    for name, text in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (commands,) = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    real = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    real |= {"PATH": f"{REPRO.parent}{os.pathsep}{os.environ['PATH']}", "REPRO_CACHE": env["REPRO_CACHE"]}
    shown = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env=real, text=True)
    assert "21.2 to 21.3" in shown and "fixed in 22.0" in shown and "2 passed, 2 xfailed" in shown
    # As for a contributor who has not installed us.
    (tmp_path / "test_own.py").write_text("import sys\ndef test_own():\n    assert 'repro' not in sys.modules\n")
    assert subprocess.run(["pytest", "--disable-plugin-autoload"], cwd=tmp_path, env=real).returncode == 0
