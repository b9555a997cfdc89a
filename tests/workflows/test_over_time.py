"""Which package's release made a verdict change."""

import pytest
from toy import Index, assert_one_line, wheel

USER = "import left, right\ndef f():\n    assert left.V < 4, 'left moved'\ndef g():\n    assert left.V < 2 or right.V < 3, 'both moved'\n"
DAYS = {"left": ["01-01", "02-01", "03-01", "06-01", "06-01", "09-01"], "right": ["01-01", "01-20", "02-01", "06-01"]}


@pytest.fixture
def project(make_project):
    files = [
        (*wheel(name, str(version), {f"{name}.py": f"V = {version}\n"}), f"2018-{day}")
        for name, days in DAYS.items()
        for version, day in enumerate(days, 1)
    ]
    for version, day in (("1", "01-02"), ("2", "07-01")):
        files.append((*wheel("user", version, {"user.py": f"{USER}V = {version}\n"}, ["left", "right"]), f"2018-{day}"))
    project = make_project({})
    for name in "fg":
        project.write(f"{name}.py", f"import user\nuser.{name}()\n")
    with Index(files) as index:
        project.env["UV_DEFAULT_INDEX"] = index.url
        yield project


def test_it_names_the_release_though_its_day_brought_others(project):
    done = project.repro("bisect", "f.py", "--with=user==1", "--since=2018-01-05", "--until=2018-12-01")
    assert "on 2018-06-01, with left 4 (after 3). left<4 avoids it." in done.stdout and done.returncode == 0


def test_it_says_when_it_takes_two(project):
    answer = project.json("bisect", "g.py", "--with=user==1", "--since=2018-01-05", "--until=2018-03-01")[1]
    assert [(one["package"], one["after"]) for one in answer["culprits"]] == [("left", "2"), ("right", "3")]


def test_a_checkout_gets_each_days_dependencies(project, repo):
    setup = "from setuptools import setup\nsetup(name='user', version='3', py_modules=['user'], install_requires=['left', 'right'])\n"
    repo.commit(**{"user.py": USER, "setup.py": setup})
    flags = [f"--source={repo.folder}", "--since=2018-05-01", "--until=2018-07-01"]
    answer = project.json("bisect", "f.py", *flags)[1]
    assert (answer["package"], answer["before"], answer["after"]) == ("left", "3", "4")


def test_between_two_releases_it_says_that_a_dependency_made_the_change(project):
    assert (
        "The change is not user's: left (1 to 5) alone makes it."
        in project.repro("bisect", "f.py", "--across=user").stdout
    )


def test_ends_that_agree_and_wrong_days(project):
    code, answer = project.json("bisect", "f.py", "--with=user==1", "--since=2018-01-05", "--until=2018-02-05")
    assert (code, answer["package"]) == (1, None)
    assert_one_line(
        project.repro("bisect", "f.py", "--with=user", "--since=2018-02-01", "--until=2018-01-01"), 2, "--since"
    )


def test_try_says_so_too(project):
    assert (
        "From 1 to 2: The change is not user's: left (1 to 5)" in project.repro("try", "f.py", "--across=user").stdout
    )


def test_a_package_that_a_flag_names_can_be_the_culprit(project):
    answer = project.json(
        "bisect", "f.py", "--with=user==1", "--with=left", "--since=2018-05-01", "--until=2018-07-01"
    )[1]
    assert (answer["package"], answer["before"], answer["after"]) == ("left", "3", "4")


def test_a_module_that_only_the_later_release_was_given_is_not_taken_for_its_fix(make_project):
    quiet = "try:\n    import left\nexcept ImportError:\n    left = None\ndef f():\n    return left.V\n"
    codes = {"1": quiet, "2": "def f():\n    import left\n"}
    files = [
        (*wheel("user", pin, {"user.py": code}, ["left; extra == 'all'"]), f"2018-0{pin}-02")
        for pin, code in codes.items()
    ]
    project = make_project({})
    project.write("f.py", "import user\nuser.f()\n")
    with Index([*files, (*wheel("left", "1", {"left.py": "V = 1\n"}), "2018-01-01")]) as index:
        done = project.repro("bisect", "f.py", "--across=user", env={"UV_DEFAULT_INDEX": index.url})
    assert "The change is not user's: left (missing to installed)" in done.stdout


def test_an_import_that_stops_working_needs_no_match(project):
    project.write("h.py", "import user, left\nif left.V > 2:\n    from left import gone\n")
    days = ["--with=user==1", "--since=2018-02-15", "--until=2018-04-01"]
    assert project.json("bisect", "h.py", *days)[1]["after"] == "3"
    assert project.json("bisect", "h.py", *days, "--match=another")[1]["package"] is None
