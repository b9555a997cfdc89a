import re

import pytest
from toy import FAULTS, PLANTED, SCRIPT, TRAIN_TWICE, assert_one_line, library

ADDS = """
from repro import *

@case("toy/toylib#4", needs="toylib", symptom=WrongValue("subtracts"), module="toylib.faults")
def test_adds():
    import toylib
    with trigger():
        compare(toylib.add(2, 1), right=3, wrong=1)
"""
DISTILLED = ADDS.replace("#4", "#5").replace('module="toylib.faults"', "distilled=True")
FIXED = library(planted="")
CHANGES = {
    "the fix": (FIXED, "closes", 0, "Every cell"),
    "nothing": (library(), "still-open", 1, "the same code"),
    "something else": (library() + "NEW = 1\n", "still-open", 1, "No cell"),
    "returns early": (library(PLANTED.replace('raise ValueError("already trained")', "return")), "still-open", 1, "symptom changed"),
    "swallows it": (
        library().replace("def train(", "def train(self, kind):\n        try:\n            self.go(kind)\n"
        "        except ValueError:\n            pass\n\n    def go("), "still-open", 1, "symptom changed",
    ),
    "exits": (library(PLANTED.replace('raise ValueError("already trained")', "__import__('os')._exit(0)")), "still-open", 1, "status 0"),
    "another symptom": (library(PLANTED.replace("ValueError", "KeyError")), "still-open", 1, "KeyError"),
    "breaks an import": ("import a_missing_module\n" + FIXED, "breaks", 1, "train_twice[fast-control]"),
    "one of two": (library(PLANTED.replace("rounds:", "rounds and kind == 'slow':")), "partial", 1, "Not fixed: train_twice[slow]"),
    "breaks another case": (FIXED.replace("one + other", "one - other"), "breaks", 1, "adds"),
}  # fmt: skip


@pytest.fixture
def project(make_project):
    return make_project({"train_twice": TRAIN_TWICE, "adds": ADDS, "distilled": DISTILLED})


@pytest.fixture
def base(repo):
    return repo.commit(library(), **{"toylib/faults.py": FAULTS})


def check(project, *arguments, target="toy/toylib#1"):
    return project.json("check", target, *arguments)


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_between_two_commits(project, repo, base, change):
    code, outcome, status, words = CHANGES[change]
    head = repo.commit(code)
    returned, answer = check(project, f"--source={repo.folder}", f"--base={base}", "--head=main")
    assert (answer["outcome"], returned) == (outcome, status)
    assert words in answer["reason"]
    assert (answer["base"], answer["head"]) == (base, head) and head in answer["comment"]
    assert "distilled" not in {cell["case"] for cell in answer["cells"]}


def test_removing_another_cases_module_breaks_it(project, repo, base):
    (repo.folder / "toylib/faults.py").unlink()
    repo.write(FIXED)
    assert check(project, f"--source={repo.folder}", "--base=main")[1]["outcome"] == "breaks"


@pytest.mark.parametrize(("code", "words"), [(FIXED, "passes already"), ("import gone\n", "control is blocked")])
def test_a_base_that_does_not_show_the_bug(project, repo, code, words):
    repo.commit(code)
    repo.commit(FIXED)
    returned, answer = check(project, f"--source={repo.folder}", "--base=main~", "--head=main")
    assert (answer["outcome"], returned) == ("cannot-tell", 3) and words in answer["reason"]


def test_a_distilled_case_cannot_tell(project, repo, base):
    assert check(project, f"--source={repo.folder}", "--base=main", target="distilled")[0] == 3


def test_a_working_tree_is_read_and_left_alone(project, repo, base):
    repo.write("from toylib.new import *\n", **{"toylib/new.py": FIXED})
    before = repo.state()
    done = project.repro(
        "check", "https://example.invalid/toy/toylib/issues/1", f"--source={repo.folder}", "--base=HEAD"
    )
    assert done.returncode == 0 and base in done.stdout and "bug in 6 of 6 runs -> pass in 6 of 6 runs" in done.stdout
    assert repo.state() == before


def test_a_script_finds_the_stack_that_shows_the_bug(project, repo):
    repo.commit(library(PLANTED.replace("rounds:", "rounds and __import__('sys').version_info < (3, 7):")))
    repo.write(FIXED)
    project.write("bug.py", SCRIPT)
    returned, answer = check(project, f"--source={repo.folder}", "--base=main", target="bug.py")
    assert (returned, answer["cells"][0]["stack"]) == (0, "old")


def test_a_script_inside_the_checkout_does_not_shadow_the_base(project, repo, base):
    repo.write(FIXED, **{"bug.py": SCRIPT})
    assert check(project, f"--source={repo.folder}", "--base=main", target=repo.folder / "bug.py")[0] == 0


@pytest.mark.parametrize("state", ["open", "merged", "squashed"])
@pytest.mark.parametrize("reached", ["folder", "url", "clone"])
def test_a_pull_request(project, repo, base, tmp_path, state, reached):
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit(FIXED)
    tip = repo.commit(notes="more")
    repo.git("switch", "--quiet", "main")
    moved_on = repo.commit(readme="later")
    expected = (base, tip)
    if state == "merged":
        repo.git("merge", "--quiet", "--no-edit", "topic")
        expected = (moved_on, repo.git("rev-parse", "HEAD"))
    if state == "squashed":
        expected = (moved_on, repo.commit(FIXED, "Train twice (#7)"))
    else:
        repo.git("update-ref", "refs/pull/7/head", tip)
    repo.commit(readme="later still")
    repo.git("branch", "--quiet", "--delete", "--force", "topic")
    repo.git("clone", "--quiet", "--no-local", ".", str(tmp_path / "clone"))
    source = {"folder": repo.folder, "url": repo.folder.as_uri(), "clone": tmp_path / "clone"}[reached]
    returned, answer = check(project, f"--source={source}", "--pr=7", "--backend=local")
    assert (returned, answer["base"], answer["head"]) == (0, *expected)
    assert "pull" not in repo.git("-C", str(tmp_path / "clone"), "for-each-ref")


def test_a_strangers_code_needs_docker_a_sandbox_or_consent(project, repo, base, tmp_path):
    no_engine = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    project.write("bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
    no_engine |= {"PATH": f"{project.folder / 'bin'}:{project.env['PATH']}", "REPRO_CACHE": str(tmp_path / "empty")}
    no_engine |= {"REPRO_CONDA_CHANNEL": (tmp_path / "no channel").as_uri()}
    for arguments in ([f"--source={repo.folder}", "--pr=1"], [f"--source={repo.folder.as_uri()}", "--base=main"]):
        assert_one_line(project.repro("check", "train_twice", *arguments, env=no_engine), 2, "--backend=local")


SAVED = {
    "as made": lambda text: text,
    "CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "padded headers": lambda text: re.sub(r"(?m)^(diff|index|---|\+\+\+) .*", r"\g<0>  ", text),
}


@pytest.mark.parametrize(
    ("maker", "saved"),
    [(("diff", "main~"), saved) for saved in SAVED]
    + [(("format-patch", "--stdout", "main~"), "CRLF"), (("diff", "--no-prefix", "main~"), "padded headers")],
)
def test_a_release_and_a_patch(project, repo, maker, saved):
    repo.commit(library(file_format=2), **{"docs/changes.rst": "old\n"})
    repo.commit(library("", file_format=2), **{"docs/changes.rst": "new\n"})
    project.write("the fix.patch", SAVED[saved](repo.git(*maker) + "\n"))
    returned, answer = check(project, "--release=toylib==1.3", "--patch=the fix.patch")
    assert (returned, answer["base"]) == (0, "1.3")


@pytest.mark.parametrize("patch", ["", "--- a/docs/a.rst\n+++ b/docs/a.rst\n@@ -1 +1 @@\n-old\n+new\n"])
def test_a_patch_that_changes_nothing_is_refused(project, patch):
    project.write("idle.patch", patch)
    assert_one_line(project.repro("check", "train_twice", "--release=1.3", "--patch=idle.patch"), 2, "changes nothing")


def test_a_patch_whose_effect_needs_a_build_is_not_called_open(project, repo):
    repo.commit(library(file_format=2), **{"setup.py": "needs = []\n"})
    repo.commit(library(file_format=2) + "import helper\n", **{"setup.py": "needs = ['helper']\n"})
    project.write("fix.patch", repo.git("diff", "main~") + "\n")
    returned, answer = check(project, "--release=1.3", "--patch=fix.patch")
    assert returned == 3 and "setup.py" in answer["reason"]


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ("--- a/toylib/__init__.py\n+++ b/toylib/__init__.py\n@@ -1 +1 @@\n-not there\n+new\n", "does not apply"),
        ("--- a/other/core.py\n+++ b/other/core.py\n@@ -1 +1 @@\n-old\n+new\n", "has no other/core.py"),
        ("--- /dev/null\n+++ b/toylib/../../out.py\n@@ -0,0 +1 @@\n+new\n", "outside"),
        ("Dear maintainer,\n", "No valid patches"),
    ],
)
def test_a_patch_that_does_not_apply(project, patch, words):
    project.write("bad.patch", patch)
    assert_one_line(project.repro("check", "train_twice", "--release=1.3", "--patch=bad.patch"), 2, "bad.patch", words)


def test_wrong_usage(project, repo, base):
    source = f"--source={repo.folder}"
    assert_one_line(project.repro("check", "train_twise", source, "--base=main"), 2, "Did you mean train_twice")
    assert_one_line(project.repro("check", "train_twice", source, "--base=mian"), 2, "mian", "Did you mean main")
    assert_one_line(project.repro("check", "train_twice", source, "--base=--output=x"), 2, "no ref")
    assert_one_line(project.repro("check", "train_twice", source, "--pr=9", "--backend=local"), 2, "pull request 9")
    assert_one_line(project.repro("check", "train_twice", source), 2, "--pr or --base")
    assert_one_line(project.repro("check", "train_twice", "--source=nowhere", "--base=main"), 2, "nowhere")
    assert_one_line(project.repro("check", "gone.py", source, "--base=main"), 2, "no script gone.py")


def test_flags_add_to_the_needs_of_every_case(make_project, repo):
    needy = 'needs=["toylib", "python>=3.7"]'
    cases = {
        "train_twice": TRAIN_TWICE.replace('needs="toylib>=1.1"', needy),
        "adds": ADDS.replace('needs="toylib"', needy),
    }
    project = make_project(cases)
    repo.commit(library(), **{"toylib/faults.py": FAULTS})
    repo.write(FIXED + "import helper\n")
    returned, answer = check(project, f"--source={repo.folder}", "--base=main", "--without=nothing", "--with=helper")
    assert returned == 0
    assert {(cell["case"], cell["stack"], cell["pins"]["helper"]) for cell in answer["cells"]} == {
        (name, "new", "2.0") for name in cases
    }
