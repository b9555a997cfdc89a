import pytest
from toy import SCRIPT, assert_one_line


def attempt(project, script, *arguments):
    project.write("scripts/bug.py", script)
    code, results = project.json("try", "scripts/bug.py", *arguments)
    assert code == 0
    return results["cells"]


def verdicts(cells):
    return {cell["subject"]["id"]: cell["verdict"] for cell in cells}


def test_a_script_on_each_release(project):
    cells = attempt(project, SCRIPT, "--across=ToyLib>=1.7,<=1.11")
    assert verdicts(cells) == {"1.7": "bug", "1.8": "blocked", "1.9": "bug", "1.10": "bug", "1.11": "pass"}
    shown = project.repro("try", "scripts/bug.py", "--across=toylib>=1.9,<=1.12").stdout
    assert "Stack: old" in shown and "1.9 to 1.10" in shown and "fixed in 1.11" in shown


@pytest.mark.parametrize(
    ("script", "arguments", "verdict"),
    [
        (SCRIPT, ["--match=ValueError: already"], "bug"),
        (SCRIPT, ["--match=KeyError"], "other"),
        ("\ufeff" + SCRIPT.replace("\n", "\r\n"), ["--match=already"], "bug"),
        ("from toylib import faults\nfaults.fail_in_thread()", [], "bug"),
        ("from toylib import faults\nfaults.segfault()", ["--match=SIGSEGV"], "bug"),
        ("from toylib import faults\nfaults.hang()", ["--timeout=1", "--match=timed out"], "bug"),
        ("import sys, toylib\nsys.exit(4)", [], "bug"),
        ("import sys, toylib\nsys.exit(0)", [], "pass"),
        ("import toylib\ndef test_x(): assert False", [], "bug"),
        ("import toylib\ndef test(model): assert False\nprint(toylib.add(1, 1))", [], "pass"),
        ("from toylib import not_yet_there", [], "blocked"),
        ("import toylib, not_installed", [], "blocked"),
        ("import toylib", ["--without=toylib"], "blocked"),
        ("import beside, sys\nassert __name__ == '__main__' and sys.argv == [__file__]", [], "pass"),
        ("import helper\nassert helper.VERSION == '1.0'", ["--with=helper<2"], "pass"),
        ("import helper\nassert helper.VERSION == '1.0'", ["--with-requirements=freeze.txt"], "pass"),
        ("import sys\nassert sys.version_info[:2] == (3, 12)", ["--python=3.12"], "pass"),
        ("if (needs_a_new_python := 1): pass", [], "pass"),
        ("import toylib\nassert f'{1=}' == '1=1'", [], "pass"),
        ("import toylib\nassert dict(async=True) == {'async': True}", [], "pass"),
        ("import toylib\nreturn", [], "blocked"),
    ],
)
def test_how_a_script_is_judged(project, script, arguments, verdict):
    project.write("scripts/beside.py", "")
    project.write("freeze.txt", "\ufeff# frozen\r\nHelper==1.0\r\n\r\n-e .\r\ntoylib==1.0\r\nnot-on-the-index==1\r\n")
    assert verdicts(attempt(project, script, "--across=toylib==1.3", *arguments)) == {"1.3": verdict}


def test_an_unknown_package_gets_its_own_dependencies(project):
    cells = attempt(project, "import stranger\nassert stranger.VERSION == '2.0'", "--across=stranger")
    assert verdicts(cells) == {"1.0": "bug", "2.0": "pass"}
    assert cells[0]["versions"]["stranger"] == "1.0"


def test_across_python(project):
    assert verdicts(attempt(project, "from collections import Mapping", "--across=python")) == {
        "3.6": "pass",
        "3.12": "bug",
    }


def test_two_axes(project):
    script = "import helper, toylib\nassert helper.VERSION == '1.0' or toylib.FORMAT == 1"
    cells = attempt(project, script, "--across=toylib>=1.1,<1.3", "--across=helper")
    assert [(cell["pins"]["toylib"], cell["pins"]["helper"]) for cell in cells if cell["verdict"] == "bug"] == [
        ("1.2", "2.0")
    ]
    assert len(cells) == 4


def test_a_writer_by_reader_grid(project):
    project.write("scripts/read.py", "import toylib\nassert int(open('saved').read()) <= toylib.FORMAT")
    writer = "import toylib\nopen('saved', 'w').write(str(toylib.FORMAT))"
    cells = attempt(project, writer, "--across=toylib>=1.1,<1.3", "--then=scripts/read.py")
    grid = {(cell["params"]["writer"], cell["subject"]["id"]): cell["verdict"] for cell in cells}
    assert grid == {("1.1", "1.1"): "pass", ("1.1", "1.2"): "pass", ("1.2", "1.1"): "bug", ("1.2", "1.2"): "pass"}


def test_wrong_usage(project):
    project.write("bug.py", SCRIPT)
    project.write("broken.py", "\n\ndef (")
    assert_one_line(project.repro("try", "bgu.py", "--across=toylib"), 2, "Did you mean bug.py")
    assert_one_line(project.repro("try", "broken.py", "--across=toylib"), 2, "broken.py:3")
    assert_one_line(project.repro("try", "bug.py", "--across=toylbi"), 2, "Did you mean toylib")
    assert_one_line(project.repro("try", "bug.py", "--across=toylib>9"), 2, "1.0 to 1.15")
    assert_one_line(project.repro("try", "bug.py", "--across=toylib=1"), 2, "not a requirement")
    assert_one_line(project.repro("try", "bug.py", "--across=toylib", "--match=("), 2, "--match")
    assert_one_line(project.repro("try", "bug.py", "--across=toylib", "--stack=odl"), 2, "Did you mean old")
    assert_one_line(project.repro("try", "bug.py"), 2, "--across")
    empty = f"--with-requirements={project.write('empty.txt', '')}"
    assert_one_line(project.repro("try", "bug.py", "--across=toylib", empty), 2, "empty.txt", "no package")


def test_a_range_never_covers_a_release_that_was_left_out(project):
    project.write("bug.py", SCRIPT)
    shown = project.repro("try", "bug.py", "--across=toylib>=1.4,<=1.6,!=1.5").stdout
    assert "1.4, 1.6" in shown and "1.4 to 1.6" not in shown and "no release has the fix" not in shown


def test_an_intermittent_bug_is_not_fixed_by_a_lucky_run(project):
    unlucky = "int(os.environ['PYTHONHASHSEED']) % 2 == toylib.FORMAT % 2"
    script = f"import os, toylib\nassert not ({unlucky})"
    cells = attempt(project, script, "--across=toylib>=1.0,<=1.3")
    assert set(verdicts(cells).values()) == {"bug"} and cells[0]["detail"].startswith("in ")


def test_a_case_on_each_release(project):
    cells = project.json("try", "toy/toylib#1", "--across=toylib<=1.3,!=1.1")[1]["cells"]
    assert verdicts(cell for cell in cells if not cell["control"]) == {"1.0": "n/a", "1.2": "pass", "1.3": "bug"}
