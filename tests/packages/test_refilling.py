"""A commit's wheel is made from another's only where a build would have given the same."""

import pytest
from toy import FAULTS, SCRIPT, library

from repro.packages.refilling import build_inputs, is_refillable

SETTINGS = """\
[build-system]
requires = ["flit-core"]
build-backend = "flit_core.buildapi"
[project]
name = "toylib"
version = "1"
description = ""
"""
PROJECT = {
    "pyproject.toml": b'[tool.setuptools.dynamic]\nversion = {attr = "pkg.about.NUMBER"}\n',
    "setup.py": b'import os\nexec(open(os.path.join("pkg", "needs.py")).read())\nTEXT = """\nfrom pkg import core\n"""',
    "README.md": b"",
    "requirements.txt": b"",
    **dict.fromkeys(["pkg/__init__.py", "pkg/core.py", "pkg/about.py", "pkg/needs.py", "pkg/sub/__init__.py"], b""),
    **dict.fromkeys(["pkg/version.txt", "pkg/_version.py", "tests/test_core.py"], b""),
}


@pytest.mark.parametrize("name", [*PROJECT, "pkg/new.py", "tests/test_new.py"])
def test_only_what_is_copied_or_ignored_may_differ(name):
    is_the_same = build_inputs(PROJECT | {name: b"# changed"}) == build_inputs(PROJECT)
    assert is_the_same == (name in ("pkg/core.py", "pkg/sub/__init__.py", "README.md") or name.startswith("tests/"))


@pytest.mark.parametrize(
    "settings",
    [{"setup.py": b"from pkg.core import NEEDS"}, {"pyproject.toml": b'backend-path = ["."]'}, {"setup.py": b"def"}],
)
def test_a_build_that_runs_the_projects_code_may_read_any_file(settings):
    assert build_inputs(PROJECT | settings) != build_inputs(PROJECT | settings | {"pkg/core.py": b"# changed"})


def test_a_wheel_with_anything_that_the_build_made_is_no_model():
    wheel = {"pkg/core.py": b"", "pkg/_version.py": b"made", "pkg-1.dist-info/METADATA": b"made"}
    assert is_refillable(wheel, PROJECT)
    for other in ({"pkg/core.py": b"rewritten"}, {"pkg/core.so": b""}, {"tests/test_core.py": b""}):
        assert not is_refillable(wheel | other, PROJECT)


def test_a_later_commit_needs_no_build_and_gets_the_same_answer(make_project, repo):
    project = make_project({})
    project.write("bug.py", SCRIPT)
    files = {"pyproject.toml": f"{SETTINGS}# {repo.folder}", "toylib/faults.py": FAULTS, "toylib/model.py": library()}
    base = repo.commit("from toylib.model import Model\n", **files)

    def checked(*flags):
        done = project.repro("check", "bug.py", f"--source={repo.folder}", f"--base={base}", *flags)
        return done.returncode, "building toylib" in done.stderr

    assert checked() == (1, True)
    # Of the same size as before, so that stale bytecode would pass for it.
    repo.write(**{"toylib/model.py": library().replace("if self.rounds:", "if not repr(0):")})
    assert (checked(), checked("--fresh")) == ((0, False), (0, True))
