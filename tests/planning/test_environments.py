"""Every environment is a resolution of what the revision declares, as of its date."""

import json
import subprocess
import sys
import time

import pytest
from arcade import arcade_files, simple
from toy import REAL_INDEX, Index, Project, toy_wheels

YANKED = ["arcade-1.1-py3-none-any.whl"]
PRELOADED = """\
schema = 1
stacks.base = {{ python = "3.6", date = "2018-12-01", packages = ["engine"], preload = ["engine"] }}
subjects.arcade = {{ releases = {releases}, stacks = ["base"] }}
"""
CASE = """
from repro import *

@case(None, needs={needs}, symptom=WrongValue("old"))
def test_engine():
    import arcade, engine, {module}
    with trigger():
        compare(engine.VERSION, right="2.0", wrong="1.0")
"""


@pytest.fixture(scope="module")
def arcade():
    with Index([*arcade_files(), *toy_wheels()], YANKED) as server:
        yield server


@pytest.fixture
def env(env, arcade):
    return env | {"UV_DEFAULT_INDEX": arcade.url}


@pytest.fixture
def attempt(make_project):
    project = make_project({})

    def run(script, *arguments, code=0, **options):
        project.write("bug.py", script)
        returned, results = project.json("try", "bug.py", *arguments, **options)
        assert returned == code, results["cells"]
        return {cell["subject"]["id"]: cell for cell in results["cells"]}

    run.project = project
    return run


def passing(attempt, *arguments, **options):
    cells = attempt(*arguments, **options)
    assert {cell["verdict"] for cell in cells.values()} == {"pass"}, cells
    return cells


def test_each_release_gets_the_dependencies_of_its_day_and_the_table_shows_them(attempt):
    cells = passing(attempt, "import arcade\narcade.play()", "--across=arcade")
    assert {version: cell["versions"]["engine"] for version, cell in cells.items()} == {
        "1.0": "1.0",
        "1.1": "1.0",
        "2.0": "2.0",
    }
    shown = attempt.project.repro("try", "bug.py", "--across=arcade").stdout
    assert "python 3.6, engine 1.0" in shown and "python 3.6, engine 2.0" in shown
    assert "Yanked from the index, and run all the same: arcade 1.1" in shown


@pytest.mark.parametrize(
    ("script", "arguments"),
    [
        ("import canvas, ink\nassert canvas.VERSION == '1.0'", ["--across=arcade[draw]==1.0"]),
        ("import canvas, ink", ["--across=arcade==1.0", "--with=arcade[draw]"]),
        ("import film", ["--across=arcade==1.0", "--with=engine[video]"]),
        ("import arcade\nassert arcade.__file__", ["--across=ink", "--with=arcade==1.1"]),
    ],
    ids=["extra in across", "extra of the subject", "extra of another", "yanked"],
)
def test_what_a_flag_names_is_installed_at_once(attempt, script, arguments):
    attempt.project.write("bug.py", script)
    done = attempt.project.repro("try", "bug.py", *arguments)
    assert done.stderr.count(": pass") == done.stderr.count("[1/1]") == 1, done.stderr


def test_the_extra_that_a_run_misses_is_added(attempt):
    passing(attempt, "import arcade\nassert arcade.draw() == '1.0'\narcade.record()", "--across=arcade==1.0")


def test_a_guess_from_an_import_is_never_installed(attempt, arcade):
    (cell,) = attempt("import arcade, tpyo", "--across=arcade==1.0").values()
    assert cell["verdict"] == "blocked" and "--with=tpyo" in cell["advice"] and "tpyo" not in arcade.requests


def test_a_flag_moves_on_only_what_it_names_and_the_python_with_it(attempt):
    (cell,) = attempt(
        "import arcade\narcade.play()", "--across=arcade==1.0", "--with=engine>=3", "--with=arcade[draw]"
    ).values()
    assert (cell["verdict"], cell["pins"]["python"], cell["pins"]["paint-kit"]) == ("bug", "3.12", "1.0")


def test_a_dependency_that_came_late_moves_no_other(attempt):
    passing(attempt, "import engine, late\nassert engine.VERSION == '1.0'", "--across=hasty")


def test_a_flag_overrides_a_declaration_only_where_both_cannot_hold(attempt):
    for flag, version in (("paint-kit", "1.0"), ("paint-kit>=2", "2.0")):
        passing(
            attempt,
            f"import canvas\nassert canvas.VERSION == {version!r}",
            "--across=arcade[draw]==1.0",
            f"--with={flag}",
        )


def test_a_later_python_keeps_the_dependencies_of_the_releases_day(attempt):
    passing(attempt, "import engine\nassert engine.VERSION == '1.0'", "--across=arcade==1.0", "--python=3.13")


def test_a_script_gets_a_python_with_the_standard_library_that_it_uses(attempt):
    script = "import arcade, dataclasses\nassert dataclasses.dataclass"
    together = passing(attempt, script, "--across=arcade")
    alone = passing(attempt, script, "--across=arcade==2.0")
    assert together["2.0"]["pins"] == alone["2.0"]["pins"] and alone["2.0"]["pins"]["python"] == "3.7"


def test_packages_are_as_pip_installs_them_also_for_new_interpreters(attempt):
    script = """
import os, subprocess, sys
assert sys.from_pth and open(os.path.join(sys.prefix, "share", "tools.txt")).read() == "data"
assert subprocess.check_output(["tool"]) == b"from the script\\n"
subprocess.check_call([sys.executable, "-I", "-c", "import arcade, tools"])
for hidden in ("ink", "this"):
    assert subprocess.call(["python", "-c", "import " + hidden], stderr=subprocess.DEVNULL)
"""
    passing(attempt, script, "--across=arcade[draw]==1.0", "--with=tools", "--without=ink", "--without=this")


FREEZES = {
    "markers": b"ink==1.0\nengine==2.0; python_version < '3.7'\nengine==1.0; python_version >= '3.7'\n",
    "UTF-16": "engine==2.0\r\nink==1.0\r\n".encode("utf-16"),
    "hashes": b"engine==2.0 \\\n    --hash=sha256:00 \\\n    --hash=sha256:11\n    # via arcade\nink==1.0 --hash=sha256:22\n",
    "what cannot be had": b"distro-info==0.23ubuntu1\nold===0.23ubuntu1\nengine==2.0+cpu\nink==1.0\nrotten==1.0\nlonely==1.0\n",
    "pip list": b"Package    Version Location\n---------- ------- --------\nEngine     2.0\nink        1.0     /home/x\n",
}


@pytest.mark.parametrize("form", FREEZES)
def test_a_reporters_list_of_packages(attempt, form):
    attempt.project.write("freeze.txt", FREEZES[form])
    script = "import engine, ink\nassert engine.VERSION == '2.0'"
    passing(attempt, script, "--across=arcade==1.0", "--with-requirements=freeze.txt")


def test_dependencies_with_no_wheel_are_built_once_and_without_our_variables(attempt, tmp_path):
    script = "import needy, native, spy\nassert native.sign() == 1 and 'hunter2' not in str(spy.SEEN)"
    passing(attempt, script, "--across=needy", env={"API_TOKEN": "hunter2"})
    assert "building" not in attempt.project.repro("try", "bug.py", "--across=needy", "--without=other").stderr


@pytest.mark.parametrize(("package", "words"), [("lonely", "engine>9"), ("rotten", "it has rotted")])
def test_what_cannot_be_installed_is_no_bug_and_says_why(attempt, package, words):
    (cell,) = attempt("pass", f"--across={package}", "--python=3.6", code=3).values()
    assert cell["verdict"] == "blocked" and words in cell["detail"]


def test_an_index_that_fails_is_an_error_and_nothing_of_it_is_kept(attempt):
    with Index(arcade_files()) as index:
        index.down.add("engine")
        arguments = ("import engine\nassert engine.VERSION == '1.0'", "--across=arcade==1.0")
        (cell,) = attempt(*arguments, code=3, env={"UV_DEFAULT_INDEX": index.url}).values()
        assert cell["verdict"] == "error" and "Cannot list engine" in cell["detail"]
        index.down.clear()
        passing(attempt, *arguments, env={"UV_DEFAULT_INDEX": index.url})


def test_a_mirror_needs_upload_times_unless_there_is_no_choice(attempt):
    with Index(arcade_files(), form="undated") as undated, Index(arcade_files(), form="html") as dated:
        script, mirror = "import engine\nassert engine.VERSION == '1.0'", {"UV_DEFAULT_INDEX": undated.url}
        (cell,) = attempt(script, "--across=arcade==1.0", code=3, env=mirror).values()
        assert cell["verdict"] == "error" and "cannot date" in cell["detail"]
        passing(attempt, script, "--across=arcade==1.0", "--with=engine==1.0", env=mirror)
        passing(attempt, script, "--across=arcade==1.0", env={"UV_DEFAULT_INDEX": dated.url})


def test_a_large_download_is_announced_before_it_starts(attempt):
    unique = f"# {time.time()}"
    heavy = [simple("heavy", "1.0", "2018-01-01", code=unique), simple("light", "1.0", "2018-01-02", ["heavy"])]
    with Index(heavy) as index:
        index.sizes[heavy[0][0]] = 1_500_000_000
        attempt.project.write("bug.py", "import heavy")
        done = attempt.project.repro("try", "bug.py", "--across=light", env={"UV_DEFAULT_INDEX": index.url})
    assert done.stderr.index("about to download 1.5 GB") < done.stderr.index(": pass")


def test_a_catalogue_needs_no_stack_and_runs_from_its_locks_alone(tmp_path, env):
    case = CASE.format(needs='["arcade", "paint-kit"]', module="canvas")
    project = Project(
        tmp_path / "new", env, {"engine": case}, ["1.0", "2.0"], "schema = 1\nsubjects.arcade.releases = {releases}"
    )
    assert project.pytest("--update").returncode == 0
    assert project.verdicts() == {"engine[py3.6-arcade-1.0]": "bug", "engine[py3.6-arcade-2.0]": "pass"}
    assert project.pytest(env={"UV_DEFAULT_INDEX": "http://127.0.0.1:9/"}).returncode == 0
    project.write("compat/cases/engine.py", case.replace('"paint-kit"', '"paint-kit", "ink"'))
    assert "repro lock" in project.repro("run").stderr


def test_a_preloaded_stack_takes_what_a_case_or_a_checkout_needs_on_top(tmp_path, env, repo):
    case = CASE.format(needs='["arcade", "paint-kit"]', module="canvas")
    project = Project(tmp_path / "new", env, {"engine": case}, ["1.0"], PRELOADED)
    assert project.pytest("--update").returncode == 0 and project.verdicts() == {"engine[base-arcade-1.0]": "pass"}
    setup = "from setuptools import setup\nsetup(name='arcade', packages=['arcade'], install_requires=['engine<2'])"
    repo.commit(**{"setup.py": setup, "arcade/__init__.py": ""})
    assert project.repro("run", f"--source={repo.folder}").returncode == 1
    assert [(cell["verdict"], cell["stack"]) for cell in project.results()["cells"]] == [("bug", "base")]


def test_torch_comes_as_a_cpu_build(tmp_path, env):
    """Only resolved, on the real index: installing it takes a gigabyte."""
    program = """
import json
import subprocess
import sys
from repro.catalogue.cases import Catalogue
from repro.model.constraints import Constraints, parsed
from repro.planning.releases import revisions_of
from repro.running.cell import Options
from repro.running.runner import Runner
with Runner(Catalogue(), Options()) as runner:
    for revision in revisions_of(runner.catalogue.matrix, runner.cache, parsed("torch>=2.1.2,<=2.2.0"), Constraints()):
        found = runner.planner.environment(revision, Constraints())
        print(json.dumps([found.refusal, [file.file for file in (*found.stack.conda, *found.layers)]]))
"""
    real = env | {"UV_DEFAULT_INDEX": REAL_INDEX}
    built, absent = map(json.loads, subprocess.check_output([sys.executable, "-c", program], env=real).splitlines())
    assert built[0] is None and any("pytorch-2.1.2-cpu" in file for file in built[1])
    assert not [file for file in built[1] if "nvidia" in file or "cuda" in file or file.startswith("torch-")]
    assert absent[0][0] == "n/a" and "--cuda" in absent[0][1]
