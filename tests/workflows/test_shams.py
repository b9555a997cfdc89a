"""`repro sham` on the made-up library."""

import pytest
from toy import TRAIN_TWICE, assert_one_line, case

WEAK = TRAIN_TWICE.replace("    assert model.rounds == before + 1\n", "")
EXCUSE = 'workaround="Use a new model", silence_is_the_fix="It is only a warning",'
IN_A_PROGRAM = """
with trigger():
    code = "import repro\\nfrom toylib import faults\\ntry: faults.fail()\\nexcept ValueError as e: repro.report_exception(e)"
    subprocess.check_call([sys.executable, "-c", code])
"""
IMPORTS = """\
from repro import *

@case(None, needs="toylib", fresh=True, symptom=Raises("ModuleNotFoundError", "a_missing", inside="toylib:<module>"))
def test_it():
    with trigger():
        import toylib
"""


def recorded(make_project, cases, releases=("1.2", "1.3")):
    project = make_project(cases, releases)
    assert project.repro("run", "--update").returncode == 0
    return project


def accepted(answer):
    return {
        one["case"]: sorted({run["sham"]["kind"] for run in one["runs"] if run["verdict"] == "pass"})
        for one in answer["cases"]
    }


def test_a_case_that_asserts_nothing_accepts_both_and_a_sound_one_neither(make_project):
    cases = {"sound": TRAIN_TWICE, "weak": WEAK, "in_a_program": case(IN_A_PROGRAM), "imports": IMPORTS}
    cases["no_exception"] = case("with trigger():\n    faults.segfault()", 'Dies("SIGSEGV")')
    project = recorded(make_project, cases, ["1.2", "1.3", "1.8"])
    code, answer = project.json("sham")
    both = ["returns", "swallows"]
    assert (code, accepted(answer)) == (1, {"sound": [], "weak": both, "in_a_program": both, "imports": both})
    assert "passes if train in toylib/__init__.py swallows the error" in project.repro("sham", "weak").stdout
    assert project.repro("sham", "sound").returncode == 0
    assert project.repro("run").returncode == 0


@pytest.mark.parametrize(("text", "code", "words"), [(WEAK, 0, "only a warning"), (TRAIN_TWICE, 1, "Remove its")])
def test_an_excuse_counts_only_where_it_is_needed(make_project, text, code, words):
    done = recorded(make_project, {"excused": text.replace('workaround="Use a new model",', EXCUSE)}).repro("sham")
    assert (done.returncode, words in done.stdout) == (code, True)


def test_changed_tries_a_case_until_it_is_noted_as_sound(make_project):
    project = recorded(make_project, {"one": TRAIN_TWICE, "other": TRAIN_TWICE})
    assert project.repro("sham", "--update").returncode == 0
    assert project.json("sham", "--changed") == (0, {"cases": []})
    project.write("compat/cases/other.py", WEAK)
    assert project.repro("run", "--update").returncode == 0
    for _ in range(2):
        code, answer = project.json("sham", "--changed", "--update")
        assert (code, list(accepted(answer))) == (1, ["other"])


def test_a_case_without_a_recorded_bug_is_not_called_sound(project):
    done = project.repro("sham")
    assert (done.returncode, "could not be tried" in done.stdout) == (3, True)
    assert_one_line(project.repro("sham", "train_twise"), 2, "train_twice")
