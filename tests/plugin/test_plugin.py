import json
import shlex
from xml.etree import ElementTree

import pytest
from toy import REPRO, assert_one_line, library

RELEASES = ["1.0", "1.2", "1.3"]
BUG = "train_twice[old-toylib-1.3-fast]"


@pytest.fixture
def project(make_project):
    return make_project(releases=RELEASES)


def edit_record(project, cell_id, line):
    path = project.catalogue / "matrix/record/train_twice.json"
    record = json.loads(path.read_text())
    record["cells"][cell_id.removeprefix("train_twice")] = line
    path.write_text(json.dumps(record))


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_outcomes_results_and_junit(project, options):
    done = project.pytest("--junitxml=junit.xml", *options)
    assert done.returncode == 0
    assert "6 passed, 1 skipped, 2 xfailed" in done.stdout
    assert "Use a new model" in done.stdout and "Workaround" in (project.folder / "results/table.md").read_text()
    suite = ElementTree.parse(project.folder / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("9", "0")
    cell = next(cell for cell in project.results()["cells"] if cell["id"] == BUG)
    assert cell["subject"] == {"kind": "release", "name": "toylib", "id": "1.3"}
    assert (cell["verdict"], cell["detail"]) == ("bug", "ValueError: already trained")
    assert cell["versions"] == {"python": "3.6.15", "toylib": "1.3"}


def test_collecting_builds_nothing(project, tmp_path):
    done = project.pytest("--collect-only", "-q", env={"REPRO_CACHE": str(tmp_path / "unused")})
    assert done.returncode == 0 and BUG in done.stdout
    assert not (tmp_path / "unused").exists() and not (project.folder / "results").exists()


def test_a_difference_from_the_record_fails_in_either_direction(project):
    assert project.pytest("--update").returncode == 0
    edit_record(project, BUG, "pass")
    edit_record(project, "train_twice[old-toylib-1.2-slow]", "bug")
    done = project.pytest()
    assert done.returncode == 1 and "2 failed" in done.stdout
    assert 'File "toylib/__init__.py", line 7, in train' in done.stdout
    assert "2 failed" in project.pytest("--lf").stdout and len(project.verdicts()) == 2
    assert "1 failed" in project.pytest("-x").stdout

    command = next(line for line in done.stdout.splitlines() if line.startswith("Run it again") and BUG in line)
    again = project.run(REPRO, *shlex.split(command.partition(": ")[2])[1:])
    assert again.returncode == 1 and project.verdicts() == {BUG: "bug"}

    assert "changed in 1 cells" in project.pytest("--update", "-k", BUG).stdout
    assert "1 failed" in project.pytest().stdout


def test_the_record_holds_the_place_of_a_blocked_cell(make_project):
    project = make_project(releases=["1.8"])
    assert project.pytest("--update").returncode == 0
    assert project.pytest().returncode == 0
    edit_record(project, "train_twice[old-toylib-1.8-fast]", "blocked: ImportError at toylib:<module>")
    assert "1 failed" in project.pytest().stdout


def test_a_run_that_ran_nothing_is_not_green(project):
    assert project.pytest("-k", "nothing_is_called_this").returncode == 5
    assert project.pytest("-k", "toylib-1.0").returncode == 1
    assert project.pytest("-k", "toylib-1.0", "-n", "2").returncode == 1


def test_a_case_file_can_be_named(project):
    done = project.run(REPRO.with_name("pytest"), "compat/cases/train_twice.py", "-q")
    assert done.returncode == 0 and len(project.verdicts()) == 9
    assert project.run(REPRO.with_name("pytest"), f"compat/cases/train_twice.py::{BUG}").returncode == 0
    assert project.verdicts() == {BUG: "bug"}


@pytest.mark.parametrize("runner", ["pytest", "repro"])
def test_a_source_runs_as_it_is_and_nothing_of_it_runs_on_the_host(project, repo, tmp_path, runner):
    trap = f"open({str(tmp_path / 'sprung')!r}, 'w')\n"
    commit = repo.commit(library(), **{"conftest.py": trap, "setup.py": trap})
    repo.write(library(planted=""))
    before = repo.state()
    run = project.pytest if runner == "pytest" else lambda *arguments: project.repro("run", *arguments)
    assert run(*([f"--source={repo.folder}"] if runner == "pytest" else ["--source", repo.folder])).returncode == 0
    assert set(project.verdicts().values()) == {"pass"}
    assert run(f"--source={repo.folder}", "--ref=main").returncode == 0
    assert {(cell["subject"]["id"], cell["verdict"]) for cell in project.results()["cells"]} == {
        (commit, "pass"),
        (commit, "bug"),
    }
    assert repo.state() == before and not (tmp_path / "sprung").exists()


def test_update_refuses_a_source(project, repo):
    assert_one_line(project.repro("run", "--update", f"--source={repo.folder}"), 2, "--update", "--source")


def test_run_prints_only_json_and_ignores_the_folders_settings(project):
    project.write("pytest.ini", "[pytest]\naddopts = --no-such-option\n")
    code, results = project.json("run", "-n", "2")
    assert code == 0 and len(results["cells"]) == 9


@pytest.mark.parametrize("split", [[], ["--shards=3"]], ids=["by stack", "by shard"])
def test_planned_jobs_merge_into_the_unsharded_run(project, split):
    case = project.catalogue / "cases/train_twice.py"
    case.write_text(case.read_text().replace("params=", 'varies="python", params='))
    project.repro("run", "--matrix=full", "--update")
    whole = project.verdicts()
    jobs = project.json("plan", *split)[1]["include"]
    assert len(jobs) > 1
    for job in jobs:
        assert project.repro("run", "--matrix=full", job["argument"], f"--out=shards/{job['name']}").returncode == 0
    code, merged = project.json("report", "shards", "--matrix=full", "--out=site")
    assert code == 0 and sorted((cell["id"], cell["verdict"]) for cell in merged["cells"]) == sorted(whole.items())
    assert sum(job["cells"] for job in jobs) == len(whole)

    assert "more than one file" in project.repro("report", "shards", "results", "--out=site").stderr
    (project.folder / "shards" / jobs[0]["name"] / "results.json").unlink()
    done = project.repro("report", "shards", "--matrix=full", "--out=site")
    assert done.returncode == 1 and "Missing" in done.stderr


def test_report_fails_on_a_difference_and_on_a_missing_shard(project):
    project.pytest("--update")
    project.pytest("--shard=1/2")
    assert "shard 2/2" in project.repro("report", "results", "--out=site").stderr
    edit_record(project, BUG, "pass")
    project.pytest()
    done = project.repro("report", "results/results.json", "--out=site")
    assert done.returncode == 1 and "differ from the record" in done.stderr


def test_releases_that_the_matrix_lacks_are_named(project):
    assert project.json("releases")[1]["unlisted"]["toylib"][:2] == ["1.1", "1.4"]


def test_list_and_doctor(project):
    (listed,) = project.json("list")[1]["cases"]
    assert (listed["case"], listed["report"], listed["distilled"]) == ("train_twice", "toy/toylib#1", False)
    no_engine = {"DOCKER_HOST": f"unix://{project.folder.parent}/none.sock"}
    assert project.json("doctor", env=no_engine)[0] == 0
    code, found = project.json("doctor", "--backend=docker", env=no_engine)
    assert code == 1 and "start Docker" in found["problems"]["docker"]


@pytest.mark.parametrize("words", [["--source", "{}"], ["--source={}"]])
@pytest.mark.parametrize("runner", [["pytest", "compat"], ["repro", "run"]])
def test_a_sources_pytest_settings_never_run_its_code_here(project, repo, tmp_path, words, runner):
    trap = f"open({str(tmp_path / 'sprung')!r}, 'w')\n"
    repo.commit(library(), **{"pytest.ini": "[pytest]\n", "conftest.py": trap, "tests/conftest.py": trap})
    done = project.run(REPRO.with_name(runner[0]), *runner[1:], *(word.format(repo.folder) for word in words))
    assert not (tmp_path / "sprung").exists()
    assert done.returncode == 0 or (done.returncode == 4 and "--source=PATH" in done.stderr)


def test_other_suites_get_none_of_our_options(project):
    project.write("tests/conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--source')\n")
    project.write("tests/test_own.py", "def test_own(request):\n    assert request.config.option.source == 'x'\n")
    assert project.run(REPRO.with_name("pytest"), "tests", "--source", "x").returncode == 0


def test_a_project_that_names_the_plugin_itself_works(project):
    project.write("conftest.py", 'pytest_plugins = ["repro.plugin"]\n')
    project.write("pytest.ini", "[pytest]\naddopts = -p repro.plugin -W error\n")
    assert project.pytest().returncode == 0
