"""Any layout that a project's own build backend can build: its fix is `closes`."""

import pytest
from arcade import C_MODULE
from toy import Repo

BUGGY, FIXED = "def sign():\n    return -1\n", "def sign():\n    return 1\n"
SCRIPT = "import toylib\nassert toylib.sign() == 1\n"
PROJECT = '[project]\nname = "toy-project"\nversion = "1"\ndescription = ""\n'
SETUP = "from setuptools import Extension, setup\nsetup(name='toylib', version='1', {})\n"
ENTRY_POINT = '[project.entry-points.signs]\nsign = "toylib:{}"\n'
BY_ENTRY_POINT = "from importlib.metadata import entry_points\nassert entry_points(group='signs')['sign'].load()() == 1"
FROM_GIT = """
[build-system]
requires = ["setuptools", "setuptools-scm"]
build-backend = "setuptools.build_meta"
[project]
name = "toylib"
dynamic = ["version"]
[tool.setuptools_scm]
version_file = "toylib/_version.py"
"""
READS_DATA = (
    "from . import _version\ndef sign():\n    return int(open(__file__.replace('__init__.py', 'sign.txt')).read())\n"
)
FLIT = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n' + PROJECT.replace(
    "toy-project", "toylib"
)
LAYOUTS = {
    "a new dependency": (
        {"pyproject.toml": PROJECT, "src/toylib/__init__.py": BUGGY},
        {
            "pyproject.toml": PROJECT + 'dependencies = ["helper"]\n',
            "src/toylib/__init__.py": "import helper\n" + FIXED,
        },
        SCRIPT,
    ),
    "its own entry points": (
        {"pyproject.toml": PROJECT + ENTRY_POINT.format("sign"), "toylib.py": BUGGY + "def right():\n    return 1\n"},
        {"pyproject.toml": PROJECT + ENTRY_POINT.format("right")},
        BY_ENTRY_POINT,
    ),
    "a namespace": (
        {
            "setup.py": SETUP.format("packages=['ns.toylib']"),
            "ns/toylib/__init__.py": "def sign():\n    raise KeyError\n",
        },
        {"ns/toylib/__init__.py": FIXED},
        "from ns " + SCRIPT,
    ),
    "a project in python/": (
        {"python/pyproject.toml": FLIT, "python/toylib/__init__.py": BUGGY, "cpp/main.cpp": ""},
        {"python/toylib/__init__.py": FIXED},
        SCRIPT,
    ),
    "a version and files from git": (
        {"pyproject.toml": FROM_GIT, "toylib/__init__.py": READS_DATA, "toylib/sign.txt": "-1"},
        {"toylib/sign.txt": "1"},
        SCRIPT,
    ),
    "C code": (
        {"setup.py": SETUP.format("ext_modules=[Extension('native', ['native.c'])]"), "native.c": C_MODULE % -1},
        {"native.c": C_MODULE % 1},
        SCRIPT.replace("toylib", "native"),
    ),
}


@pytest.fixture
def check(make_project, repo):
    project = make_project({})

    def run(script=SCRIPT, *sides):
        project.write("bug.py", script)
        return project.json("check", "bug.py", f"--source={repo.folder}", *(sides or ["--base=HEAD"]))[1]

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout(check, repo, layout):
    base, change, script = LAYOUTS[layout]
    repo.commit(**base)
    repo.write(**change)
    before = repo.state()
    answer = check(script)
    assert answer["outcome"] == "closes", answer["reason"]
    assert repo.state() == before


@pytest.mark.parametrize("sides", [["--base=HEAD~"], ["--base=HEAD~", "--head=HEAD"]])
def test_a_submodule_and_a_linked_folder(check, repo, tmp_path, sides):
    inner = Repo(tmp_path / "inner")
    inner.commit(**{"__init__.py": BUGGY})
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(inner.folder), "vendor/core")
    repo.write("from .core import sign\n")
    (repo.folder / "toylib/core").symlink_to("../vendor/core")
    repo.commit()
    repo.write(**{"vendor/core/__init__.py": FIXED})
    repo.git("-C", "vendor/core", "commit", "--quiet", "--all", "--message=fix")
    repo.commit()
    assert check(SCRIPT, *sides)["outcome"] == "closes"


def test_the_head_keeps_the_bases_packages_unless_it_declares_others(check, repo):
    repo.commit(
        date="2017-06-15",
        **{"setup.py": SETUP.format("py_modules=['toylib'], install_requires=['helper']"), "toylib.py": ""},
    )
    repo.commit(**{"toylib.py": "NEW = 1"})
    script = "import helper, toylib\nassert helper.VERSION == '2.0'"
    assert check(script, "--base=HEAD~", "--head=HEAD")["outcome"] == "still-open"
    repo.write(**{"setup.py": SETUP.format("py_modules=['toylib'], install_requires=['helper>=2']")})
    answer = check(script, "--base=HEAD~")
    assert answer["outcome"] == "closes" and "helper (1.0 to 2.0)" in answer["comment"]


def test_a_head_that_cannot_be_installed_tells_nothing(check, repo):
    repo.commit(**{"pyproject.toml": PROJECT, "toylib.py": BUGGY})
    repo.write(**{"pyproject.toml": PROJECT + 'dependencies = ["helper>9"]\n', "toylib.py": FIXED})
    answer = check(SCRIPT, "--base=HEAD", "--python=3.13")
    assert answer["outcome"] == "cannot-tell" and "helper>9" in answer["reason"]
