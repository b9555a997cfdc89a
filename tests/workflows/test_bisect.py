import pytest
from toy import PLANTED, SCRIPT, library

FIXED, BROKEN = library(planted=""), "import a_missing_module\n"


@pytest.mark.parametrize("target", ["bug.py", "train_twice"])
@pytest.mark.parametrize(
    ("across", "expected"),
    [("toylib>=1.5", (0, "1.10", "1.11")), ("toylib<=1.8", (0, "1.2", "1.3")), ("toylib", (1, None, None))],
)
def test_releases(project, target, across, expected):
    project.write("bug.py", SCRIPT)
    code, found = project.json("bisect", target, f"--across={across}")
    assert (code, found["before"], found["after"]) == expected


def bisect(project, repo, base):
    before = repo.state()
    code, found = project.json("bisect", "train_twice", f"--source={repo.folder}", f"--base={base}", "--head=main")
    assert repo.state() == before
    return code, found["before"], found["after"]


def test_commits_through_a_merge_and_past_unusable_ones(project, repo):
    base = repo.commit(library())
    repo.git("switch", "--quiet", "--create", "topic")
    commits = [repo.commit(code) for code in (library(), BROKEN, BROKEN, library(), FIXED, FIXED)]
    repo.git("switch", "--quiet", "main")
    repo.commit(readme="meanwhile")
    repo.git("merge", "--quiet", "--no-edit", "topic")
    repo.commit(readme="later")
    assert bisect(project, repo, base) == (0, commits[3], commits[4])


def test_a_regression_that_only_the_merge_has(project, repo):
    base = repo.commit(FIXED)
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit(notes="harmless")
    repo.git("switch", "--quiet", "main")
    before = repo.commit(readme="harmless")
    repo.git("merge", "--quiet", "--no-commit", "topic")
    merge = repo.commit(library())
    assert bisect(project, repo, base) == (0, before, merge)


def test_unusable_commits_that_hide_the_change(project, repo):
    commits = [repo.commit(code) for code in (library(), library(), BROKEN, BROKEN, FIXED)]
    assert bisect(project, repo, commits[0]) == (3, commits[1], commits[4])


def bisect_script(project, repo, base, script=SCRIPT):
    project.write("bug.py", script)
    return project.repro("bisect", "bug.py", f"--source={repo.folder}", f"--base={base}")


def test_with_several_changes_it_confirms_one_and_claims_no_more(project, repo):
    codes = [library(), library(), FIXED, FIXED, library(), library(), library(), FIXED, FIXED]
    commits = [repo.commit(f"{code}# {number}\n") for number, code in enumerate(codes)]
    done = bisect_script(project, repo, commits[0])
    # Which of the two it finds depends on the number of cores.
    assert done.returncode == 0 and any(f"goes away with {commits[fix]}" in done.stdout for fix in (2, 7))
    assert "pass in 7 of 7 runs" in done.stdout and "not necessarily the only change" in done.stdout


def test_an_intermittent_bug_blames_the_fix_and_no_commit_before_it(project, repo):
    sometimes = library(PLANTED.replace("rounds:", "rounds and int(__import__('os').environ['PYTHONHASHSEED']) % 2:"))
    commits = [repo.commit(f"{code}# {number}\n") for number, code in enumerate([sometimes] * 4 + [FIXED] * 2)]
    assert f"goes away with {commits[4]}" in bisect_script(project, repo, commits[0]).stdout


def test_a_commit_that_leaves_the_library_alone_is_never_blamed(project, repo):
    base = repo.commit(library(PLANTED.replace("rounds:", "rounds and __import__('random').random() < 0.5:")))
    for number in range(4):
        repo.commit(README=str(number))
    done = bisect_script(project, repo, base)
    assert done.returncode == 1 and "Both ends are" in done.stdout


def test_a_name_that_a_commit_adds_is_no_fix(project, repo):
    base = repo.commit(FIXED)
    repo.commit(FIXED + "__version__ = '1'\n")
    done = bisect_script(project, repo, base, "import toylib\nprint(toylib.__version__)\n" + SCRIPT)
    assert done.returncode == 3 and "AttributeError" in done.stdout


def test_a_base_on_a_release_branch_starts_from_the_merge_base(project, repo):
    fork = repo.commit(library())
    repo.git("switch", "--quiet", "--create", "release")
    tag = repo.commit(library() + "PATCH = 1\n")
    repo.git("switch", "--quiet", "main")
    fix = repo.commit(FIXED)
    assert bisect(project, repo, tag) == (0, fork, fix)
