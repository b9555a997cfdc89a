"""Tables from the record."""

import json

from toy import assert_one_line

DOCUMENT = "# Ours\n<!-- repro table: full -->\n<!-- end -->\nThe rest.\n"


def test_a_file_is_filled_from_the_record_and_found_stale(make_project):
    project = make_project(releases=["1.2", "1.3", "1.11"])
    assert project.repro("run", "--update").returncode == 0
    path = project.write("the docs.md", DOCUMENT.replace("\n", "\r\n"))
    assert_one_line(project.repro("table", "--check", path), 1, "differs from the record")
    assert project.repro("table", path).returncode == project.repro("table", "--check", path).returncode == 0
    assert path.read_text() == DOCUMENT.replace("-->\n<", f"-->\n\n{project.repro('table').stdout}\n<")
    assert "| 1.3 | passes in 1.11" in path.read_text() and "Use a new model" in path.read_text()
    assert_one_line(project.repro("table", project.write("other.md", "# Text")), 2, "no place")


def test_a_run_tells_what_it_saw_from_what_is_recorded(make_project):
    project = make_project(releases=["1.2", "1.3", "1.4"])
    assert "what is recorded" not in project.repro("run", "--update").stdout
    seen, recorded = project.repro("run", "-k", "1.3").stdout.split("what is recorded")
    assert "1.3 to 1.4" in recorded and "1.3 to 1.4" not in seen
    assert project.repro("report", "--record", "--out=site").returncode == 0
    results = json.loads((project.folder / "site/results.json").read_text())
    assert results["is_the_record"] and len(results["cells"]) == 12
