"""The run on the newest releases, and keeping the matrix and its record up to date."""

import json

import pytest
from toy import Index, Project, assert_one_line, wheel

MATRIX = "schema = 1\n[subjects.user]\nreleases = {releases}\n"
CASE = """\
from repro import Raises, case, trigger

@case(None, needs="user", symptom=Raises("ValueError", "moved", inside="user:f"))
def test_it():
    import user
    with trigger():
        user.f()
"""
USER = "import left, right\ndef f():\n    if left.V >= 4:\n        raise ValueError('moved')\n"
LEFT = {"1": "01-01", "2": "02-01", "3": "03-01", "4": "06-01", "5": "06-01", "6rc1": "09-01"}


def user(version, day, code=USER):
    return *wheel("user", version, {"user.py": code}, ["left", "right"]), f"2018-{day}"


@pytest.fixture
def served():
    files = [(*wheel("left", pin, {"left.py": f"V = {pin[0]}\n"}), f"2018-{day}") for pin, day in LEFT.items()]
    files += [(*wheel("right", pin, {"right.py": ""}), f"2018-0{pin}-01") for pin in "16"]
    with Index([*files, user("1", "01-02"), user("2", "03-02")]) as index:
        yield index


@pytest.fixture
def project(served, tmp_path, env):
    project = Project(tmp_path / "night", env | {"UV_DEFAULT_INDEX": served.url}, {"moved": CASE}, ["1"], MATRIX)
    assert project.repro("run", "--update").returncode == 0
    return project


def publish(index, name, content, date):
    index.files[name], index.dates[name] = content, date


def news(project):
    return project.repro("report", "results", "--news", "--out=site").stdout


def test_a_past_night_is_quiet_and_a_later_one_names_the_release(project):
    code, results = project.json("run", "--matrix=latest", "--as-of=2018-05-31")
    (cell,) = results["cells"]
    assert (code, cell["subject"]["id"], cell["dependencies"]) == (0, "2", {"left": "3", "right": "1"})
    assert (
        news(project).startswith("No news. With the newest releases of 2018-05-31") and news(project).count("\n") == 1
    )
    code, results = project.json("run", "--matrix=latest", "--as-of=2018-07-01")
    assert (code, results["cells"][0]["culprits"]) == (1, [{"package": "left", "before": "3", "after": "4"}])
    assert "It changed with left 4 (after 3)." in " ".join(news(project).split())


def test_pre_releases_count_only_if_asked_and_a_run_can_be_repeated_with_its_pins(project, served):
    publish(served, *user("3", "08-01", "def f(): pass\n"))
    assert (
        project.json("run", "--matrix=latest", "--as-of=2018-10-01", "--pre")[1]["cells"][0]["pins"]["left"] == "6rc1"
    )
    first = project.json("run", "--matrix=latest", "--out=first")[1]["cells"][0]
    assert first["pins"]["left"] == "5"
    publish(served, *wheel("left", "7", {"left.py": ""}), "2018-12-01")
    assert project.json("run", "--matrix=latest")[1]["cells"][0]["pins"]["left"] == "7"
    again = project.json("run", "--matrix=latest", "--pins=first/results.json")[1]["cells"][0]
    assert (again["id"], again["dependencies"]) == (first["id"], first["dependencies"])


def test_a_checkout_gets_the_newest_dependencies_and_is_blamed_for_its_own_change(project, repo):
    setup = (
        "from setuptools import setup\nsetup(name='user', py_modules=['user'], install_requires=['left', 'right'])\n"
    )
    repo.commit(**{"user.py": USER.replace(">= 4", ">= 0"), "setup.py": setup})
    code, results = project.json("run", "--matrix=latest", "--as-of=2018-05-31", f"--source={repo.folder}")
    (cell,) = results["cells"]
    assert (code, cell["pins"]["left"], [one["package"] for one in cell["culprits"]]) == (1, "3", ["user"])


@pytest.mark.parametrize("package", ["user", "left"])
def test_an_index_that_is_down_is_an_error_though_its_listings_are_kept(project, served, package):
    publish(served, *user("3", "08-01", "def f(): pass\n"))
    assert project.repro("run", "--matrix=latest").returncode == 0
    served.down.add(package)
    code, results = project.json("run", "--matrix=latest")
    assert (code, [cell["verdict"] for cell in results["cells"]]) == (3, ["error"])
    assert "No news" not in news(project)


def test_one_command_adds_what_the_matrix_lacks_and_runs_only_that(project, served):
    publish(served, *user("3", "08-01"))
    done = project.repro("releases", "--add")
    assert done.returncode == 1 and "Added user 2, 3" in done.stdout and "The bug is back" in done.stdout
    assert [cell["subject"]["id"] for cell in project.results()["cells"]] == ["2", "3"]
    record = json.loads((project.catalogue / "matrix/record/moved.json").read_text())
    assert list(record["cells"].values()) == ["pass", "pass", "bug"]
    done = project.repro("releases", "--add")
    assert (done.returncode, done.stdout) == (0, "The matrix has every release on the index.\n")
    served.down.add("user")
    assert project.repro("releases", "--add").returncode == 3


def test_flags_that_do_not_go_together(project):
    assert_one_line(project.repro("run", "--as-of=2018-01-01"), 2, "--matrix=latest")
    assert_one_line(project.repro("run", "--matrix=latest", "--update"), 2, "--matrix=full")
    assert_one_line(project.repro("run", "--matrix=latest", "--as-of=2999-01-01"), 2, "has not come")
    assert_one_line(project.repro("run", "--matrix=latest", "--as-of=2017-01-01"), 2, "2017-01-01")


def test_a_case_about_a_dependency_that_the_release_has_outgrown_does_not_apply(project, served):
    publish(served, *wheel("user", "3", {"user.py": USER}, ["left>=3", "right"]), "2018-04-01")
    project.write("compat/cases/bounded.py", CASE.replace('needs="user"', 'needs=["user", "left<3"]'))
    assert project.repro("lock").returncode == 0
    cells = project.json("run", "--matrix=latest", "--as-of=2018-05-31")[1]["cells"]
    assert {cell["case"]: cell["verdict"] for cell in cells} == {"bounded": "n/a", "moved": "pass"}
