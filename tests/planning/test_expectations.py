"""A checkout or a new release is held to the record of the nearest earlier release."""

import json

import pytest
from toy import MATRIX, library


@pytest.fixture
def project(make_project):
    project = make_project(releases=["1.2"])
    assert project.pytest("--update").returncode == 0
    return project


def lock(project, *releases):
    project.write("compat/matrix/matrix.toml", MATRIX.format(releases=json.dumps(releases)))
    assert project.repro("lock").returncode == 0


def test_a_bug_that_returns_in_a_checkout_is_red_everywhere(project, repo):
    repo.commit(library())
    assert project.pytest(f"--source={repo.folder}").returncode == 1
    done = project.repro("run", f"--source={repo.folder}", "--ref=main")
    assert done.returncode == 1 and "The bug is back: 1.2 was pass, now bug" in " ".join(done.stdout.split())
    assert project.repro("report", "results", "--out=site").returncode == 1


def test_a_new_release_inherits_in_both_directions(project):
    lock(project, "1.2", "1.3")
    assert project.repro("run").returncode == project.repro("report", "results", "--out=site").returncode == 1
    project.pytest("--update")
    lock(project, "1.2", "1.3", "1.4", "1.11")
    done = project.repro("run")
    assert done.returncode == 0 and "Good news: train_twice was bug on 1.3, and passes on 1.11" in done.stdout
    assert {cell["inherited_from"] for cell in project.results()["cells"]} == {"", "1.3"}


def test_a_commit_from_before_the_fix_is_not_held_to_it(project, repo):
    lock(project, "1.10", "1.11")
    project.pytest("--update")
    old = repo.commit(library())
    repo.git("tag", "v1.10")
    repo.commit(library(planted=""))
    repo.git("tag", "v1.11")
    assert project.repro("run", f"--source={repo.folder}", f"--ref={old}").returncode == 0
    repo.write(library())
    assert project.repro("run", f"--source={repo.folder}").returncode == 1


@pytest.mark.parametrize("lock_knows_the_index", [True, False])
def test_the_table_claims_nothing_about_releases_that_were_not_run(project, lock_knows_the_index):
    lock(project, "1.3", "1.5", "1.13")
    path = project.catalogue / "matrix/locks/subjects/toylib.json"
    if not lock_knows_the_index:
        path.write_text(
            json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "on_index"})
        )
    shown = project.pytest("--update").stdout
    assert "toylib 1.3, 1.5" in shown and "passes in 1.13" in shown
    assert "fixed in" not in shown and "per minor" not in shown
