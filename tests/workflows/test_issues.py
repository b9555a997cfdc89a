"""From an issue's text to an answer, and to a case."""

import json
import socket

import pytest
from github_stand_in import GitHub
from toy import SCRIPT, Index, assert_one_line, library, sdist, toy_wheels, wheel

NO_ENGINE = {"DOCKER_HOST": "unix:///nowhere.sock"}
TRACEBACK = """Traceback (most recent call last):
  File "run.py", line 4, in <module>
    model.train('fast')
  File "/env/lib/python3.6/site-packages/toylib/__init__.py", line 7, in train
    raise ValueError("already trained")
ValueError: already trained
"""
ISSUE = f"# [Bug] A second training fails\n\n```shell\n{SCRIPT}```\n\n```\n{TRACEBACK}```\n\n- toylib: 1.9\n"
PRINTS = "import random, time, toylib\nprint(object(), time.time())\nprint(random.random(), 'format', toylib.FORMAT)\n"


@pytest.fixture
def project(make_project):
    project = make_project({})
    project.env |= NO_ENGINE
    return project


def tried(project, text, *flags, name="issue.md", **options):
    project.write(name, text)
    return project.json("try", name, *flags, **options)


def test_an_issue_is_reproduced_and_followed_to_its_fix(project):
    code, answer = tried(project, ("\ufeff" + ISSUE).replace("\n", "\r\n"), name="the issué.MD")
    assert (code, answer["library"], answer["reproduced_on"], answer["fixed_in"]) == (0, "toylib", "1.9", "1.11")
    assert answer["script"] == SCRIPT and answer["edits"] == ["read a block that is marked shell as Python"]
    assert "The newest, 1.15, passes" in answer["comment"] and {cell["backend"] for cell in answer["cells"]} == {
        "sandbox"
    }


def test_the_nearest_release_that_shows_it_stands_in_for_a_wrong_version(project):
    with project.write("issue.md", ISSUE.replace("1.9", "1.12")).open() as text:
        answer = project.json("try", "-", stdin=text)[1]
    assert (answer["reproduced_on"], answer["fixed_in"]) == ("1.10", "1.11")


@pytest.mark.parametrize(("stated", "is_fixed"), [("1.10", True), ("1.11", False), ("1.12", False)])
def test_a_fix_that_the_reporter_has_already_is_not_called_the_fix_of_their_bug(project, stated, is_fixed):
    answer = tried(project, ISSUE.replace("1.9", stated))[1]
    reason = answer["summary"]["reason"]
    assert ("It is fixed in 1.11" in reason, "It passes from 1.11" in reason) == (is_fixed, not is_fixed)
    assert bool(answer["questions"]) == ("pip freeze" in reason) == (not is_fixed)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (ISSUE.replace("ValueError: already trained", "ValueError: never trained"), "it ends otherwise: ValueError"),
        (f"toylib 1.9 misbehaves:\n```\n{SCRIPT}```", "whole traceback"),
        (ISSUE.replace("import toylib", "import toylib, stranger"), "--with=stranger"),
        (ISSUE.replace("import toylib", "import toylib.later"), "ends otherwise: ModuleNotFoundError"),
        ("toylib 1.9 says `ValueError: already trained`", "complete script"),
        ("It does not work.", "Which package"),
    ],
    ids=["another failure", "no symptom", "a module of their own", "a part that no release has", "no code", "nothing"],
)
def test_with_too_little_it_says_what_to_ask(project, text, question):
    code, answer = tried(project, text)
    assert (code, answer["reproduced_on"], answer["fixed_in"]) == (3, None, None)
    assert question in " ".join(answer["questions"])


def test_a_printed_value_is_followed_through_noise(project):
    output = "<object object at 0x7f0011223344> 1514764800.5\n0.25 format 1\n"
    code, answer = tried(project, f"toylib 1.0\n```\n{PRINTS}```\nOutput:\n```\n{output}```")
    assert (code, answer["reproduced_on"], answer["fixed_in"]) == (0, "1.0", "1.2")
    assert tried(project, f"toylib 1.14\n```\n{PRINTS}```\nOutput:\n```\n{output.replace('t 1', 't 2')}```")[0] == 3


@pytest.mark.parametrize(("lead", "reproduced_on"), [("Now:", "1.1"), ("The old behaviour:", None)])
def test_code_that_shows_how_it_used_to_be_is_not_the_bug(project, lead, reproduced_on):
    text = f"toylib 1.1\n\n{lead}\n```\nimport toylib\nprint(toylib.FORMAT)  # 1\n```\nSo:\n```\nimport os\n```"
    assert tried(project, text)[1]["reproduced_on"] == reproduced_on


@pytest.mark.parametrize(("shown", "reproduced_on"), [(1, "1.1"), (9, None)])
def test_sessions_run_together_and_all_must_show(project, shown, reproduced_on):
    text = f"toylib 1.1\n```\n>>> import toylib\n>>> 2 + 2\n4\n```\nYet:\n```\n>>> toylib.FORMAT\n{shown}\n```"
    assert tried(project, text)[1]["reproduced_on"] == reproduced_on


def test_an_exception_that_the_library_should_have_caught_must_pass_through_it(project):
    frames = (
        TRACEBACK.partition("    raise")[0] + '    hook()\n  File "run.py", line 3, in hook\n    raise KeyError(1)\n'
    )
    text = f"toylib 1.9\n```\nimport toylib\ndef hook():\n    raise KeyError(1)\n```\n```\n{frames}KeyError: 1\n```"
    answer = tried(project, text)[1]
    assert (answer["cells"][0]["detail"], answer["reproduced_on"]) == ("KeyError: 1", None)


def test_a_failure_of_code_that_never_loads_the_library_is_not_its_bug(project):
    text = "```\nimport json\njson.loads('')\n```\n```\nJSONDecodeError: Expecting value: line 1 column 1 (char 0)\n```"
    assert tried(project, text, "--across=toylib==1.9")[1]["reproduced_on"] is None


def test_releases_are_grouped_by_what_a_script_prints(project):
    answer = tried(project, PRINTS, "--across=toylib<=1.3", name="prints.py")[1]
    assert [group["releases"] for group in answer["printed"]] == [["1.0", "1.1"], ["1.2", "1.3"]]


def test_a_release_from_after_the_issue_is_not_the_reporters(project):
    with GitHub() as github:
        github.open(5, "Twice", ISSUE.replace("1.9", "1.15"), date="2018-01-11")
        answer = project.json("try", "toy/toylib#5", env=github.env)[1]
    assert (answer["reproduced_on"], answer["fixed_in"], answer["questions"]) == ("1.10", "1.11", [])


def test_a_notebook_with_its_installs_and_its_saved_error(project):
    error = {"output_type": "error", "ename": "ValueError", "evalue": "already trained", "traceback": []}
    sources = ["!pip install toylib==1.10 helper", "import helper\n" + SCRIPT[:37], "%%time\n" + SCRIPT[37:]]
    cells = [
        {"cell_type": "code", "metadata": {}, "execution_count": 1, "source": one, "outputs": []} for one in sources
    ]
    cells[-1]["outputs"] = [error]
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    answer = tried(project, notebook, name="bug.ipynb")[1]
    assert (answer["reproduced_on"], answer["fixed_in"]) == ("1.10", "1.11")
    project.write("bug.ipynb", "{}")
    assert_one_line(project.repro("try", "bug.ipynb"), 2, "not a notebook")


def test_an_issue_is_read_from_github_with_its_comments(project):
    with GitHub() as github:
        github.open(5, "A second training fails", f"```\n{TRACEBACK}```", date="2018-01-11")
        for _ in range(101):
            github.add("other", "Same with toylib 1.4: `KeyError: 1`")
        github.add("reporter", f"My code:\r\n```\r\n{SCRIPT}```\r\ntoylib 1.10")
        answer = project.json("try", "https://github.com/toy/toylib/issues/5", env=github.env)[1]
        assert (answer["reproduced_on"], answer["fixed_in"], answer["cells"][0]["report"]) == (
            "1.10",
            "1.11",
            "toy/toylib#5",
        )
        assert_one_line(project.repro("try", "toy/toylib#6", env=github.env), 3, "404", "GITHUB_TOKEN")
        github.is_exhausted = True
        assert_one_line(project.repro("try", "toy/toylib#5", env=github.env), 3, "rate limit", "GITHUB_TOKEN")
    assert_one_line(project.repro("try", "https://other.invalid/toy/toylib/issues/5"), 2, "not GitHub")


def test_check_and_bisect_take_an_issue_and_a_pull_request_brings_the_one_that_it_closes(project, repo):
    project.write("issue.md", ISSUE)
    repo.commit(library())
    repo.git("update-ref", "refs/remotes/pull/7/merge", repo.commit(library(planted="")))
    assert project.json("check", "issue.md", f"--source={repo.folder}", "--base=main~")[1]["outcome"] == "closes"
    assert project.json("bisect", "issue.md", "--across=toylib>=1.9,<=1.12")[1]["after"] == "1.11"
    with GitHub() as github:
        github.open(5, "Twice", ISSUE)
        github.open(7, "Mend it", "Fixes #5")
        answer = project.json("check", "--pr=7", cwd=repo.folder, env=github.env | {"GITHUB_REPOSITORY": "toy/toylib"})[
            1
        ]
    assert answer["outcome"] == "closes" and "toy/toylib#5" in answer["summary"]["evidence"]


def test_the_code_reaches_neither_the_users_files_nor_the_network(project):
    secret, cache = project.write("secret.txt", "mine"), project.env["REPRO_CACHE"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        steps = [f"open({str(secret)!r}).read()", "open('secret.txt').read()", f"open({str(secret)!r}, 'w')"]
        steps += [f"os.listdir({cache + '/rl-repro-store/layers'!r})", "open(toylib.__file__, 'a')"]
        steps += [f"socket.create_connection({server.getsockname()!r})"]
        tries = "".join(
            f"try:\n    {step}\n    print('reached')\nexcept OSError:\n    print('refused')\n" for step in steps
        )
        text = f"toylib 1.15\n```\nimport os, socket, toylib\n{tries}```\nOutput:\n```\n{'refused' + chr(10)}```"
        text = text.replace("refused\n```", "refused\n" * len(steps) + "```")
        assert tried(project, text)[0] == 0 and secret.read_text() == "mine"
        assert tried(project, text, "--backend=local")[0] == 3


def test_a_guessed_name_is_not_installed_on_the_host(project, tmp_path):
    trap = sdist("trap", "1.0", {"setup.py": f"open({str(tmp_path / 'sprung')!r}, 'w')"})
    with Index([*toy_wheels(), (*trap, "2018-01-01")]) as index:
        for text in (
            ISSUE.replace("import toylib", "import toylib, trap"),
            "```\nimport trap\ntrap.f()\n```\nKeyError: 1",
        ):
            for backend in ("local", "sandbox"):
                assert tried(project, text, f"--backend={backend}", env={"UV_DEFAULT_INDEX": index.url})[0] == 3
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("first", "reproduced_on"), [("user.f('b')", "1.0"), ("user.f(1)", None), ("b = user.f('b')", None)]
)
def test_an_example_that_fails_alike_before_the_reported_one_is_left_out(project, first, reproduced_on):
    user = wheel("user", "1.0", {"user.py": "def f(page):\n    raise ValueError('no page ' + page)\n"})
    text = f"```\nimport user\n{first}\nuser.f('a')\n```\nValueError: no page a\n\nuser==1.0"
    with Index([(*user, "2017-06-01")]) as index:
        assert tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]["reproduced_on"] == reproduced_on


@pytest.mark.parametrize(("listed", "reproduced_on"), [("engine: 1.0", "1.0"), ("engine: 7.0", None), ("", None)])
def test_what_the_library_imports_late_is_added_if_the_reporter_lists_it(project, listed, reproduced_on):
    user = wheel("user", "1.0", {"user.py": "def f():\n    import engine\n    raise KeyError('no such page')\n"})
    text = f"```\nimport user\nuser.f()\n```\nKeyError: 'no such page'\n\nuser==1.0\n{listed}"
    with Index([(*user, "2017-06-01"), (*wheel("engine", "1.0", {"engine.py": ""}), "2017-01-01")]) as index:
        assert tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]["reproduced_on"] == reproduced_on


@pytest.mark.parametrize(("day", "reproduced_on"), [("2016-06-01", "1.0"), ("2011-06-01", None)])
def test_a_release_from_long_before_does_not_stand_in_for_the_reporters(project, day, reproduced_on):
    old = wheel("user", "1.0", {"user.py": "def f():\n    raise ValueError('the ledger does not add up')\n"})
    new = wheel("user", "2.0", {"user.py": "def f():\n    pass\n"})
    text = "```\nimport user\nuser.f()\n```\nValueError: the ledger does not add up\n\nuser==2.0"
    with Index([(*old, day), (*new, "2017-06-01")]) as index:
        assert tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]["reproduced_on"] == reproduced_on


@pytest.mark.parametrize(
    ("later", "verdict"),
    [("def g(): {0}\ndef f(): pass", "other"), ("def g(): f()\ndef f(): {0}", "bug"), ("def g(): pass\ndef f(): h()\ndef h(): {0}", "bug")],
    ids=["elsewhere", "in the same function", "for the same statement"],
)  # fmt: skip
def test_a_later_release_must_raise_it_from_the_same_statement_or_function(project, later, verdict):
    codes = {"1.0": "def g(): pass\ndef f(): {0}", "2.0": later}
    files = [
        (*wheel("user", name, {"user.py": code.format("a, b = ()")}), "2017-06-01") for name, code in codes.items()
    ]
    text = "```\nimport user\nuser.g()\nuser.f(\n)\n```\nValueError: not enough values to unpack\n\nuser==1.0"
    with Index(files) as index:
        answer = tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]
    assert [cell["verdict"] for cell in answer["cells"]] == ["bug", verdict]


def test_a_bug_that_gives_way_to_another_exception_is_followed_to_its_last_release(project):
    errors = {"1.0": "KeyError(7)", "1.1": "KeyError(7)", "2.0": "ValueError('no page')", "3.0": "OSError()"}
    files = [(*wheel("user", name, {"user.py": f"def f(): raise {one}"}), "2017-06-01") for name, one in errors.items()]
    with Index(files) as index:
        answer = tried(
            project, "```\nimport user\nuser.f()\n```\nKeyError: 7\n\nuser==1.0", env={"UV_DEFAULT_INDEX": index.url}
        )[1]
    told = "The last that was seen to have it is 1.1. The next that was run, 2.0, ends otherwise: ValueError: no page."
    assert answer["fixed_in"] is None and told in answer["summary"]["reason"]


def test_few_of_the_releases_that_end_in_one_other_way_are_run(project):
    errors = {f"1.{minor}": "ValueError('no page')" if minor > 1 else "KeyError(7)" for minor in range(11)}
    files = [(*wheel("user", name, {"user.py": f"def f(): raise {one}"}), "2017-06-01") for name, one in errors.items()]
    with Index(files) as index:
        text = "```\nimport user\nuser.f()\n```\nKeyError: 7\n\nuser==1.0"
        answer = tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]
    ran = {cell["subject"]["id"] for cell in answer["cells"]}
    assert ran == set(errors) - {"1.3", "1.4", "1.5", "1.7"}


def test_of_two_packages_in_a_traceback_the_library_is_the_one_that_calls_the_other(project):
    codes = {"archive": "def read(): raise KeyError(7)", "user": "import archive\ndef f(): archive.read()"}
    frames = "".join(
        f'  File "/site-packages/{name}.py", line 2, in {call}\n' for name, call in (("user", "f"), ("archive", "read"))
    )
    text = (
        f"```\nimport archive, user\nuser.f()\n```\n```\nTraceback (most recent call last):\n{frames}KeyError: 7\n```\n"
    )
    with Index((*wheel(name, "1.0", {f"{name}.py": code}), "2017-06-01") for name, code in codes.items()) as index:
        answer = tried(project, f"{text}user==1.0\narchive==1.0", env={"UV_DEFAULT_INDEX": index.url})[1]
    assert (answer["library"], answer["reproduced_on"]) == ("user", "1.0")


def test_a_release_that_cannot_run_with_the_reporters_packages_gets_its_own(project):
    users = {"1.0": "def f(): raise KeyError(7)", "2.0": "from part import NEW\ndef f(): pass"}
    files = [(*wheel("user", name, {"user.py": code}, ["part"]), f"2018-0{name[0]}-02") for name, code in users.items()]
    files += [
        (*wheel("part", name, {"part.py": code}), f"2018-0{name}-01") for name, code in (("1", ""), ("2", "NEW = 1"))
    ]
    with Index(files) as index:
        text = "```\nimport user\nuser.f()\n```\nKeyError: 7\n\nuser==1.0\npart==1"
        answer = tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]
    assert (answer["reproduced_on"], answer["fixed_in"]) == ("1.0", "2.0")
    assert [cell["versions"].get("part") for cell in answer["cells"]][-1] == "2"


def test_a_release_that_wraps_the_reported_exception_is_not_said_to_have_it(project):
    plain = "def f():\n    raise KeyError('the ledger has no such page')\n"
    wrapping = (
        f"{plain}g = f\ndef f():\n    try:\n        g()\n    except KeyError:\n        raise ValueError('no page')\n"
    )
    files = [
        (*wheel("user", "1.0", {"user.py": plain}), "2017-06-01"),
        (*wheel("user", "2.0", {"user.py": wrapping}), "2017-07-01"),
    ]
    text = "```\nimport user\nuser.f()\n```\nKeyError: 'the ledger has no such page'\n\nuser==1.0"
    with Index(files) as index:
        answer = tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]
    assert {cell["subject"]["id"]: cell["verdict"] for cell in answer["cells"]} == {"1.0": "bug", "2.0": "other"}


def test_the_reporters_other_versions_are_kept_so_that_they_are_not_taken_for_a_fix(project):
    code = {"user.py": "import helper\ndef f():\n    assert helper.VERSION == '1.0', 'the helper has moved on'\n"}
    files = [(*wheel("user", version, code, ["helper"]), f"2017-06-0{day}") for version, day in (("1", 2), ("2", 3))]
    text = "```\nimport user\nuser.f()\n```\nAssertionError: the helper has moved on\n\nuser==1.0\nhelper==2.0"
    with Index([*toy_wheels(), *files]) as index:
        answer = tried(project, text, env={"UV_DEFAULT_INDEX": index.url})[1]
    assert (answer["library"], answer["reproduced_on"], answer["fixed_in"]) == ("user", "1", None)


@pytest.mark.parametrize(
    ("name", "text", "case", "words"),
    [
        ("issue.md", ISSUE, "a_second_training_fails", 'Raises("ValueError", "already trained\\\\b", inside="toylib:train")'),
        ("test_twice.py::test_twice", "def test_twice():\n" + "".join(f"    {line}\n" for line in SCRIPT.splitlines()), "twice", "    with trigger():\n        model.train('fast')\n    assert"),
        ("format.md", "toylib 1.1\n```\nimport toylib\nprint(toylib.FORMAT, '''a\nb''')\n```\nOutput:\n```\n1 a\n```", "format", "WrongValue"),
        ("format.py", "import toylib\nseen = [toylib.FORMAT]\nassert [2] == seen\n", "format", "        actual = seen\n    compare(actual, right=[2], wrong=[1])"),
        ("format.py", "import toylib\nassert toylib.FORMAT > 1\n", "format", "compare(actual, right=True, wrong=False)"),
    ],
)  # fmt: skip
def test_new_gives_a_project_its_first_case(project, name, text, case, words):
    folder = project.write(f"fresh/{name.partition('::')[0]}", text).parent
    del project.env["REPRO_CATALOGUE"]
    across = {"format.md": [], "format.py": ["--across=toylib>=1.1,<=1.2"]}
    done = project.repro("new", name, *across.get(name, ["--across=toylib>=1.9,<=1.12"]), cwd=folder)
    assert done.returncode == 0, done.stderr + done.stdout
    assert (
        words.replace('"already trained\\\\b"', 'r"already trained\\b"')
        in (folder / f"compat/cases/toylib/{case}.py").read_text()
    )
    again = project.pytest(cwd=folder)
    assert again.returncode == 0 and f"fixed in {'1.2' if case == 'format' else '1.11'}" in again.stdout
    assert_one_line(project.repro("new", name, cwd=folder), 2, "--name")


def test_a_report_that_only_prints_and_names_no_value_is_not_reproduced_but_shown(project):
    code, answer = tried(project, "This looks odd with toylib 1.1:\n```\nimport toylib\nprint(toylib.FORMAT)\n```")
    assert (code, answer["reproduced_on"]) == (3, None)
    assert answer["printed"] == [{"releases": ["1.1"], "lines": ["1"]}, {"releases": ["1.15"], "lines": ["2"]}]


def test_a_value_in_a_comment_counts_on_the_reporters_release_alone(project):
    code = "```\nimport toylib\ntoylib.FORMAT  # 1\ntoylib.add(1, 2), 4  # (3, 4)\n```"
    answer = tried(project, f"Odd with toylib 1.1:\n{code}")[1]
    assert (answer["reproduced_on"], answer["fixed_in"], len(answer["edits"])) == ("1.1", "1.2", 2)
    assert tried(project, f"Odd with toylib 1.2:\n{code}")[0] == 3


@pytest.mark.parametrize(("date", "reproduced_on"), [("2018-01-02", None), ("2018-01-04", "1.2")])
def test_a_value_that_only_a_later_release_prints_was_a_wish(project, date, reproduced_on):
    with GitHub() as github:
        github.open(5, "Another format", "toylib 1.1\n```\n>>> import toylib\n>>> toylib.FORMAT\n2\n```", date=date)
        assert project.json("try", "toy/toylib#5", env=github.env)[1]["reproduced_on"] == reproduced_on
