"""The verdicts of scripts, in real processes, on a Python with the hooks that we use and on one without."""

import shlex
from dataclasses import replace

import pytest
from toy import FAULTS, SCRIPT, Project, Repo, library

from repro.catalogue.cases import Catalogue
from repro.model.constraints import Constraints
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources.script_files import Trust
from repro.sources.scripts import read_script
from repro.workflows.changes import checkout_of

MORE_FAULTS = """
import atexit, multiprocessing, sys

class Leaky:
    def __del__(self):
        raise ValueError("planted")

def call(function):
    return function()

def quit(code=None):
    sys.exit(code)

def optional():
    try:
        import not_installed
    except ImportError:
        raise RuntimeError("the extra is absent") from None

def shared_library():
    ctypes.CDLL("libnot-there.so.1")

def lazily():
    from toylib import not_there

def note_first_use():
    path = os.path.join(os.path.dirname(os.path.realpath(__file__)), "used")
    first = not os.path.exists(path)
    open(path, "w").close()
    return first
"""
ZOO = {
    "passes_through": ("bug", SCRIPT),
    "named": ("bug", SCRIPT, "already"),
    "another_is_named": ("other", SCRIPT, "KeyError"),
    "own_assert": ("bug", "assert toylib.add(1, 1) == 3"),
    "own_raise": ("bug", "raise RuntimeError('wrong')"),
    "own_exit": ("bug", "sys.exit(4)"),
    "helpers_assert": ("bug", "import unittest\nunittest.TestCase().assertEqual(toylib.add(1, 1), 3)"),
    "own_exit_with_0": ("pass", "exit()\nfaults.fail()"),
    "own_hard_exit": ("pass", "os._exit(0)\nfaults.fail()"),
    "crash": ("bug", "faults.segfault()"),
    "in_a_thread": ("bug", "faults.fail_in_thread(0.1)"),
    "in_a_finalizer": ("bug", "faults.Leaky()"),
    "in_a_finalizer_at_shutdown": ("bug", "kept = faults.Leaky()"),
    "in_an_exit_handler": ("bug", "faults.atexit.register(faults.fail)"),
    "in_a_forked_child": ("bug", "child = faults.multiprocessing.get_context('fork').Process(target=faults.fail)\nchild.start(); child.join()"),
    "in_a_spawned_child": ("bug", "if __name__ == '__main__':\n child = faults.multiprocessing.get_context('spawn').Process(target=faults.fail)\n child.start(); child.join()"),
    "lazy_import_in_the_library": ("bug", "faults.lazily()"),
    "library_exits": ("other", "faults.quit()"),
    "library_exits_with_1": ("other", "faults.quit(1)"),
    "library_exits_hard": ("other", "faults.leave()"),
    "slow": ("other", "faults.hang()"),
    "slow_and_named": ("bug", "faults.hang()", "timed out in toylib.faults:hang"),
    "typo": ("other", "toylib.add(1, tow)"),
    "typo_in_a_callback": ("other", "faults.call(lambda: tow)"),
    "new_name": ("other", "print(toylib.__version__)"),
    "new_argument": ("other", "toylib.add(1, 2, carry=3)"),
    "own_line": ("other", "one, other = toylib.add([1], [2, 3])"),
    "own_line_and_named": ("bug", "one, other = toylib.add([1], [2, 3])", "too many values"),
    "in_another_package": ("other", "import json\njson.loads('{')"),
    "input": ("blocked", "input()"),
    "parses_arguments": ("blocked", "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('x')\nparser.parse_args()"),
    "argv": ("blocked", "path = sys.argv[1]"),
    "usage": ("blocked", "if len(sys.argv) < 2:\n print('which file?')\n sys.exit(1)"),
    "missing_file": ("blocked", "faults.call(lambda: open('weights.bin'))"),
    "missing_package": ("blocked", "import not_installed"),
    "missing_package_and_named": ("bug", "import not_installed", "No module named 'not_installed'"),
    "missing_extra": ("blocked", "faults.optional()"),
    "missing_system_library": ("blocked", "faults.shared_library()"),
    "skips_itself": ("blocked", "try: import not_installed\nexcept ImportError: sys.exit(0)"),
    "new_import": ("blocked", "from toylib import not_yet_there"),
    "writes_beside_the_library": ("pass", "assert faults.note_first_use()"),
    "writes_there_again": ("pass", "assert faults.note_first_use()"),
    "clears_its_environment": ("bug", "os.environ.clear()\nfaults.fail_in_thread()"),
}  # fmt: skip


@pytest.mark.parametrize("python", ["3.6", "3.12"])
def test_each_script_gets_its_verdict_and_advice_that_works(tmp_path, env, monkeypatch, python):
    project, repo = Project(tmp_path / "zoo", env), Repo(tmp_path / "library")
    repo.commit(library(), **{"toylib/faults.py": FAULTS + MORE_FAULTS})
    for name in ("REPRO_CACHE", "UV_DEFAULT_INDEX"):
        monkeypatch.setenv(name, env[name])
    scripts = {}
    for name, (_, body, *match) in ZOO.items():
        path = project.write(f"{name}/{name}.py", f"import os, sys, toylib\nfrom toylib import faults\n{body}\n")
        scripts[name] = read_script(path, next(iter(match), None), [], Trust.LOCAL).about("toylib")

    def results(some, timeout):
        with Runner(Catalogue(project.catalogue), Options(timeout=timeout)) as runner:
            (revision,) = checkout_of(runner, str(repo.folder)).revisions(None)
            environment = runner.planner.environment(revision, Constraints(pythons=f"=={python}.*"))
            return {one.case: one for one in runner.run([cell for one in some for cell in one.cells([environment])])}

    found = results([one for name, one in scripts.items() if "slow" not in name], 60)
    found |= results([one for name, one in scripts.items() if "slow" in name], 1.5)
    assert {name: one.verdict for name, one in found.items()} == {name: row[0] for name, row in ZOO.items()}
    assert "--with=not-installed" in found["missing_extra"].advice
    advised = [
        replace(
            scripts[name],
            rules=replace(scripts[name].rules, match=shlex.split(one.advice.rpartition(", pass ")[2][:-1])[0][8:]),
        )
        for name, one in found.items()
        if one.verdict in ("other", "blocked") and name != "slow"
    ]
    assert {name: one.verdict for name, one in results(advised, 60).items()} == {one.name: "bug" for one in advised}
