"""`check` with a script: it says `closes` only on evidence."""

import pytest
from markdown_it import MarkdownIt
from toy import REPRO, assert_one_line

RAISES = "def f(x):\n    if x < 0:\n        raise ValueError('negative')\n    return x\n"
FIXED = "def f(x):\n    return abs(x)\n"
SOMETIMES = "import random\n" + RAISES.replace("x < 0", "random.random() < 0.5").replace("return x", "return 1")
BUG = "import toylib\nassert toylib.f(-1) == 1\n"


@pytest.fixture
def check(make_project, repo):
    project = make_project({})

    def run(*arguments, script=BUG):
        project.write("bug.py", script)
        return project.json("check", "bug.py", f"--source={repo.folder}", *arguments)[1]

    run.project = project
    return run


@pytest.mark.parametrize(
    ("base", "head", "outcome", "words"),
    [
        (RAISES, FIXED, "closes", "bug in 6 of 6 runs"),
        (
            RAISES,
            RAISES.replace("raise ValueError('negative')", "__import__('sys').exit()"),
            "still-open",
            "SystemExit",
        ),
        (FIXED, RAISES, "breaks", "negative"),
        (FIXED, "import gone\n", "breaks", "gone"),
        (FIXED, FIXED + "NEW = 1\n", "cannot-tell", "passes already"),
        ("def g(): pass\n", FIXED, "cannot-tell", "no attribute 'f'"),
        ("def f(x):\n    import absent\n", FIXED, "cannot-tell", "--with=absent"),
    ],
)
def test_a_change(check, repo, base, head, outcome, words):
    repo.commit(base)
    repo.commit(head)
    answer = check("--base=main~", "--head=main")
    assert answer["outcome"] == outcome and words in answer["reason"]


def test_a_base_that_is_only_slow_shows_no_bug(check, repo):
    repo.commit("import time\n" + FIXED.replace("return", "time.sleep(60); return"))
    repo.write(FIXED)
    answer = check("--base=main", "--timeout=1.5", "--stack=new")
    assert answer["outcome"] == "cannot-tell" and "timed out" in answer["reason"]


def test_an_intermittent_bug_is_not_closed_by_a_change_elsewhere(check, repo):
    repo.commit(SOMETIMES, **{"toylib/other.py": ""})
    repo.write(**{"toylib/other.py": "NEW = 1\n"})
    # The draws follow the round, so that this test cannot be one of the rare wrong answers.
    answer = check("--base=main", script="import os, random\nrandom.seed(os.environ['PYTHONHASHSEED'])\n" + BUG)
    assert answer["outcome"] == "still-open" and "the base is bug in 2 of 3 runs" in answer["reason"]


def test_the_fix_of_an_intermittent_bug_closes_it(check, repo):
    repo.commit(SOMETIMES)
    repo.write(FIXED)
    answer = check("--base=main", script="import os, random\nrandom.seed(os.environ['PYTHONHASHSEED'])\n" + BUG)
    (runs,) = answer["runs"].values()
    assert answer["outcome"] == "closes" and runs["base"].count("bug") == 11 and "pass" in runs["base"]
    assert runs["head"] == ["pass"] * len(runs["base"])


def test_what_git_ignores_is_on_both_sides(check, repo):
    repo.commit(FIXED.replace("return", "from . import _version; return"), **{".gitignore": "_version.py\n"})
    repo.write(**{"toylib/_version.py": ""})
    answer = check("--base=HEAD")
    assert answer["outcome"] == "cannot-tell" and answer["runs"] == {
        "bug": dict.fromkeys(["base", "head"], ["pass"] * 6)
    }


def test_equal_code_is_never_closes_even_if_the_runs_differ(check, repo, tmp_path):
    repo.commit(RAISES)
    head = repo.commit(README="docs only")
    answer = check("--base=main~", f"--head={head}")
    assert answer["outcome"] == "still-open" and "the same code" in answer["reason"]


def test_a_file_written_on_first_use_is_there_for_no_other_cell(check, repo):
    first_use = "import os\ndef f(x):\n    first = not os.path.exists(__file__ + '.used')\n"
    repo.commit(first_use + "    open(__file__ + '.used', 'w').close()\n    return 0 if first else 1\n")
    repo.write(**{"toylib/other.py": ""})
    for _ in range(2):
        assert check("--base=main")["runs"] == {"bug": {"base": ["bug"] * 3, "head": ["bug"] * 3}}


def test_the_comment_shows_the_failure_the_versions_and_a_command_that_repeats_it(check, repo):
    repo.commit(RAISES.replace("'negative'", "'negative\\n```\\n@someone <b>'"))
    repo.commit(FIXED)
    answer = check("--base=main~", "--head=main", "--with=helper<2")
    blocks = [token.content for token in MarkdownIt().parse(answer["comment"]) if token.type == "fence"]
    assert "ValueError: negative\n```\n@someone <b>" in blocks[0] and "helper 1.0" in answer["comment"]
    repo.commit(RAISES)
    again = check.project.run("sh", "-c", blocks[-1].replace("repro", f"'{REPRO}'", 1))
    assert again.returncode == 0 and "ValueError: negative" in again.stdout.partition("To paste")[0]


@pytest.mark.parametrize("text", ["import toylib\ndef main():\n    toylib.f(-1)\n", "# nothing\n"])
def test_a_file_in_which_nothing_runs_is_refused(check, text):
    check.project.write("idle.py", text)
    assert_one_line(check.project.repro("try", "idle.py", "--across=toylib"), 2, "runs nothing")


def test_a_tighter_bound_does_not_break_what_the_stack_built_on_the_old_version(make_project, repo):
    matrix = 'schema = 1\n[stacks]\nfull = {{ python = "3.12", packages = ["stranger"] }}\n'
    project = make_project({}, matrix=matrix)
    setup = (
        "from setuptools import setup\nsetup(name='toylib', packages=['toylib'], install_requires=['stranger', '{}'])\n"
    )
    repo.commit("import stranger\n", **{"setup.py": setup.format("helper")})
    repo.commit(**{"setup.py": setup.format("helper<2")})
    project.write("bug.py", "import toylib\n")
    cells = project.json("check", "bug.py", f"--source={repo.folder}", "--base=main~", "--stack=full")[1]["cells"]
    assert [(cell["pins"]["helper"], cell["pins"]["stranger"]) for cell in cells] == [("2.0", "2.0"), ("1.0", "1.0")]
