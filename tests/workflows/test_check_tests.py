"""Tests as reproductions, and `check` with no reproduction."""

import pytest
from toy import SCRIPT, TRAIN_TWICE, library

BUGGY = "def f(x):\n    if x < 0:\n        raise ValueError('negative')\n    return x\n\ndef g():\n    return 1\n"
FIXED = BUGGY.replace("raise ValueError('negative')", "return -x")
OLD = "import pytest, toylib\n\ndef test_g():\n    assert toylib.g() == 1\n"
NEW = "\n@pytest.mark.parametrize('x', [-1, 2])\ndef test_f(x, expected):\n    assert toylib.f(x) == expected\n"
CONFTEST = "import pytest\n\n@pytest.fixture\ndef expected(x):\n    return abs(x)\n"
BREAKS_G = FIXED.replace("return 1", "return 2")
CHANGES = {
    "a fix with its test": (FIXED, OLD + NEW, "closes", "bug in 6 of 6"),
    "a test and no fix": (BUGGY + "OTHER = 1\n", OLD + NEW, "still-open", "No cell"),
    "a test that passed before": (FIXED, OLD + "def test_new():\n    assert toylib.f(2) == 2\n", "cannot-tell", "passes already"),
    "a test that is skipped": (FIXED, OLD + "\n@pytest.mark.skip" + NEW, "cannot-tell", "skipped"),
    "a new function": (BUGGY + "def h(): pass\n", OLD + "def test_h():\n    toylib.h()\n", "cannot-tell", "it uses h"),
    "a new import": (BUGGY + "def h(): pass\n", "from toylib import h\n" + OLD + "def test_h():\n    h()\n", "cannot-tell", "it uses h"),
    "a new keyword": (BUGGY.replace("g()", "g(twice=0)"), OLD + "def test_k():\n    toylib.g(twice=1)\n", "cannot-tell", "it uses twice"),
    "a fix that breaks its neighbour": (BREAKS_G, OLD + NEW, "breaks", "test_g"),
    "and weakens it": (BREAKS_G, OLD.replace(" == 1", "") + NEW, "cannot-tell", "edits or deletes tests/test_it.py::test_g"),
    "and deletes it": (BREAKS_G, "import pytest, toylib\n" + NEW, "cannot-tell", "edits or deletes tests/test_it.py::test_g"),
    "and skips it": (BREAKS_G, "import pytest\npytestmark = pytest.mark.filterwarnings('ignore')\n" + OLD.replace("def test_g", "@pytest.mark.skip\ndef test_g") + NEW, "cannot-tell", "edits or deletes"),
    "a new import and a broken neighbour": (BREAKS_G + "def h(): pass\n", "from toylib import h\n" + OLD, "breaks", "test_g"),
    "a test that imports what is not there": (FIXED, "from os import absent\n" + OLD, "cannot-tell", "no evidence"),
    "no test, and no harm": (FIXED, OLD, "cannot-tell", "no evidence"),
    "no test, and harm": (BREAKS_G, OLD, "breaks", "test_g"),
    "no test, and a broken import": ("import gone\n", OLD, "breaks", "gone"),
}  # fmt: skip


@pytest.fixture
def project(make_project):
    return make_project({})


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_judged_by_its_own_tests(project, repo, change):
    code, tests, outcome, words = CHANGES[change]
    repo.commit(BUGGY, **{"tests/test_it.py": OLD, "tests/conftest.py": CONFTEST})
    repo.commit(code, **{"tests/test_it.py": tests})
    answer = project.json("check", f"--source={repo.folder}", "--base=main~", "--head=main")[1]
    assert answer["outcome"] == outcome and words in answer["reason"], answer["reason"]


def test_the_projects_test_dependencies_are_used_and_its_options_are_not(project, repo):
    settings = (
        '[dependency-groups]\ntest = ["helper<2"]\n[tool.pytest.ini_options]\naddopts = "--cov"\npythonpath = "src"\n'
    )
    repo.commit(**{"src/toylib/__init__.py": BUGGY, "pyproject.toml": settings})
    test = "import pytest, toylib\ndef test_f():\n    assert toylib.f(-int(pytest.importorskip('helper').VERSION[0])) == 1\n"
    repo.write(**{"src/toylib/__init__.py": FIXED, "tests/test_it.py": test})
    assert project.json("check", f"--source={repo.folder}", "--base=main")[1]["outcome"] == "closes"


def test_a_report_that_it_says_it_closes_is_evidence(make_project, repo):
    project = make_project({"train_twice": TRAIN_TWICE})
    repo.commit(library())
    repo.commit(library(planted=""), "Train again\n\nFixes #1")
    answer = project.json("check", f"--source={repo.folder}", "--base=main~", "--head=main")[1]
    assert answer["outcome"] == "closes" and "toy/toylib" in answer["comment"]


@pytest.mark.parametrize(("tracker", "outcome"), [("the-toy-library", "closes"), ("another", "cannot-tell")])
def test_a_bare_number_means_the_tracker_that_is_named_after_the_library(make_project, repo, tracker, outcome):
    project = make_project({"train_twice": TRAIN_TWICE.replace("toy/toylib#1", f"toy/{tracker}#1")})
    with (project.catalogue / "matrix/matrix.toml").open("a") as matrix:
        matrix.write('[packages]\ntoylib = { aliases = ["the toy library"] }\n')
    repo.commit(library())
    repo.commit(library(planted=""), "Train again\n\nFixes #1")
    assert project.json("check", f"--source={repo.folder}", "--base=main~", "--head=main")[1]["outcome"] == outcome


def test_each_test_is_a_cell_whatever_its_neighbours_do(project):
    body = "".join(f"    {line}\n" for line in SCRIPT.splitlines()[1:])
    project.write("suite/conftest.py", CONFTEST)
    project.write(
        "suite/test_it.py",
        f"""import os, pytest, time, toylib, unittest
def test_trains():\n{body}
def test_false(): assert False
def test_leaves(): os._exit(0)
def test_hangs(): time.sleep(60)
@pytest.mark.parametrize("x", [-1])
def test_fixture(expected): assert expected == 1
def test_skips(): pytest.skip()
def test_lacks(): import absent
class Old(unittest.TestCase):
    def test_adds(self): self.assertEqual(toylib.add(1, 1), 2)
""",
    )
    cells = project.json("try", "suite/test_it.py", "--across=toylib==1.3", "--timeout=5")[1]["cells"]
    assert {cell["case"].partition("::")[2]: cell["verdict"] for cell in cells} == {
        "test_trains": "bug", "test_false": "bug", "test_leaves": "other", "test_hangs": "other",
        "test_fixture[-1]": "pass", "test_skips": "n/a", "test_lacks": "blocked", "Old::test_adds": "pass",
    }  # fmt: skip
    code, found = project.json("bisect", "suite/test_it.py::test_trains", "--across=toylib>=1.9,<=1.12")
    assert (code, found["after"]) == (0, "1.11")
    assert project.repro("try", "suite/test_it.py::test_absent", "--across=toylib==1.3").returncode == 3


def test_a_test_that_is_weakened_through_its_conftest_is_noticed(project, repo):
    repo.commit(BUGGY, **{"tests/test_it.py": OLD, "tests/conftest.py": CONFTEST})
    skipping = "def pytest_runtest_setup(item):\n    if item.name == 'test_g': pytest.skip()\n"
    repo.commit(BREAKS_G, **{"tests/test_it.py": OLD + NEW, "tests/conftest.py": CONFTEST + skipping})
    answer = project.json("check", f"--source={repo.folder}", "--base=main~")[1]
    assert answer["outcome"] == "cannot-tell" and "test_g" in answer["reason"]


def test_a_test_is_edited_if_the_helper_that_it_uses_is(project, repo):
    test = "import pytest, toylib\nfrom values import VALUES\n@pytest.mark.parametrize('x', VALUES)\ndef test_f(x): toylib.f(x)\n"
    repo.commit(BUGGY, **{"tests/test_it.py": test, "tests/values.py": "VALUES = [1]\n"})
    repo.commit(FIXED, **{"tests/values.py": "VALUES = [1, -1]\n"})
    assert project.json("check", "--base=main~", cwd=repo.folder)[1]["outcome"] == "closes"


def test_an_edited_test_that_failed_before_its_edit_is_no_evidence_of_a_bug_left(project, repo):
    stale = "def test_stale(): assert toylib.g() == 0\n"
    repo.commit(BUGGY, **{"tests/test_it.py": OLD + stale, "tests/conftest.py": CONFTEST})
    repo.commit(FIXED, **{"tests/test_it.py": OLD + stale.replace("== 0", "== 0, 'none'") + NEW})
    assert project.json("check", "--base=main~", cwd=repo.folder)[1]["outcome"] == "closes"


def test_a_project_whose_wheel_has_its_tests_and_lacks_its_own_files(project, repo):
    """Its tests lie inside it and beside it, and only its workflow names what they need."""
    files = {
        "setup.py": "from setuptools import setup\nsetup(name='toylib', version='1', packages=['toylib', 'tests'])\n",
        ".github/workflows/ci.yml": "run: pip install -r more.txt helper\n",
        "conftest.py": "def pytest_hook_of_an_absent_plugin(): pass\n",
        "tests/__init__.py": "",
        "toylib/data.txt": "1",
        "toylib/core/__init__.py": BUGGY,
        "toylib/other/__init__.py": "",
        "toylib/other/test_other.py": "def test_other(): pass\n",
    }
    repo.commit("from . import core, other\n", **files)
    inside = "from . import f\nfrom .. import other\ndef test_f(): assert f(-1) == 1\n"
    beside = "import helper, toylib\ndef test_f(): assert toylib.core.f(-1) == int(open('toylib/data.txt').read())\n"
    repo.commit(**{"toylib/core/__init__.py": FIXED, "toylib/core/test_core.py": inside, "tests/test_it.py": beside})
    answer = project.json("check", "--base=main~", cwd=repo.folder)[1]
    assert answer["outcome"] == "closes" and [set(runs["base"]) for runs in answer["runs"].values()] == [{"bug"}] * 2


@pytest.mark.parametrize(
    "lack", ["socket.getaddrinfo('data.invalid', 80)", "raise OSError('cannot open shared object file')"]
)
def test_a_test_that_this_machine_cannot_finish_does_not_leave_the_bug_open(project, repo, lack):
    repo.commit(BUGGY)
    repo.commit(FIXED, **{"test_it.py": f"import socket, toylib\ndef test_f():\n    toylib.f(-1)\n    {lack}\n"})
    assert project.json("check", "--base=main~", "--backend=sandbox", cwd=repo.folder)[1]["outcome"] == "cannot-tell"


@pytest.mark.parametrize(("settings", "outcome"), [("pyproject.toml", "closes"), ("setup.cfg", "cannot-tell")])
def test_a_test_dependency_that_the_head_no_longer_declares_is_no_breakage(project, repo, settings, outcome):
    declared = {
        "pyproject.toml": '[project]\nname = "toylib"\nversion = "1"\n[project.optional-dependencies]\ntest = ["helper"]\n',
        "setup.cfg": "[metadata]\nname = toylib\n[options]\npackages = toylib\n[options.extras_require]\ntest = helper\n",
    }[settings]
    files = {"setup.py": "import setuptools\nsetuptools.setup()\n", "tests/conftest.py": CONFTEST}
    repo.commit(BUGGY, **files, **{settings: declared, "tests/test_it.py": f"import helper\n{OLD}"})
    repo.commit(
        FIXED, **{settings: declared.replace("helper", "wheel"), "tests/test_it.py": f"import helper\n{OLD}{NEW}"}
    )
    answer = project.json("check", f"--source={repo.folder}", "--base=main~", "--head=main")[1]
    assert answer["outcome"] == outcome, answer["reason"]


def test_a_wrong_call_is_no_evidence_in_a_test_inside_the_package_either(project, repo):
    repo.commit(BUGGY, **{"toylib/test_it.py": OLD})
    repo.commit(BUGGY.replace("g()", "g(x=0)"), **{"toylib/test_it.py": OLD + "def test_k():\n    toylib.g(1)\n"})
    answer = project.json("check", f"--source={repo.folder}", "--base=main~", "--head=main")[1]
    assert answer["outcome"] == "cannot-tell" and "it is other: TypeError" in answer["reason"], answer["reason"]


def test_the_parameters_of_a_neighbour_run_in_their_order(project, repo):
    ordered = "SEEN = []\n@pytest.mark.parametrize('n', range(4))\ndef test_n(n):\n    SEEN.append(n)\n    assert len(SEEN) == n + 1\n"
    repo.commit(BUGGY, **{"tests/test_it.py": OLD + ordered})
    repo.commit(FIXED)
    cells = project.json("check", f"--source={repo.folder}", "--base=main~", "--head=main")[1]["cells"]
    assert [cell["verdict"] for cell in cells] == ["pass"] * 5
