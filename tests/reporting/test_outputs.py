"""We replace only what we wrote."""

import json

import pytest
from sample_results import RELEASES, large, results, row
from toy import SCRIPT, assert_one_line

from repro.reporting.outputs import COMMENT, TABLES, check_replaceable, write_all
from repro.support.errors import UsageError

THEIRS = {
    "results.json": '{"schema": 1, "reward": 3}',
    "table.md": "| 3 cells |\n",
    "index.html": "<!doctype html>",
    COMMENT: "Hi",
}


@pytest.mark.parametrize(
    "made", [results([]), results(row("pbo", RELEASES[:3])), large(40)], ids=["empty", "small", "large"]
)
def test_our_own_output_is_replaced(tmp_path, made):
    for reason in ("first", "second"):
        write_all(made, tmp_path, f"**closes**: {reason}\n")
    assert "second" in (tmp_path / COMMENT).read_text()


@pytest.mark.parametrize("name", THEIRS)
def test_one_file_of_the_users_among_ours_stops_all_writing(tmp_path, name):
    write_all(results(row("p", RELEASES[:1])), tmp_path, "**closes**: it\n")
    (tmp_path / name).write_text(THEIRS[name])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UsageError, match=name):
        write_all(results(row("b", RELEASES[:1])), tmp_path, "**breaks**: it\n")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_link_or_a_folder_is_not_ours(tmp_path):
    (tmp_path / TABLES[0]).symlink_to("elsewhere")
    (tmp_path / TABLES[1]).mkdir()
    for name in TABLES[:2]:
        with pytest.raises(UsageError):
            check_replaceable(tmp_path, [name])


def test_every_command_refuses_before_anything_runs(project, repo, tmp_path):
    theirs = project.write("results/results.json", THEIRS["results.json"])
    project.write("bug.py", SCRIPT)
    cache = {"REPRO_CACHE": str(tmp_path / "unused")}
    for command in (
        ["run"],
        ["try", "bug.py", "--across=toylib"],
        ["check", "bug.py", "--source=.", "--base=main"],
        ["report", "x"],
    ):
        assert_one_line(project.repro(*command, "--out=results", env=cache), 2, "results.json", "--out")
    assert project.pytest(env=cache).returncode == 4
    assert theirs.read_text() == THEIRS["results.json"] and not (tmp_path / "unused").exists()


def test_results_of_the_first_release_open_whole_and_are_ours(project):
    project.pytest()
    stored = project.results()
    later = {"incomplete", "yanked", "dependencies", "inherited_from", "advice"}
    stored = {key: value for key, value in stored.items() if key not in later}
    stored["cells"] = [{key: value for key, value in cell.items() if key not in later} for cell in stored["cells"]]
    project.write("results/results.json", json.dumps(stored, indent=1))
    code, merged = project.json("report", "results")
    assert code == 0 and all(
        old.items() <= new.items() for old, new in zip(stored["cells"], merged["cells"], strict=True)
    )
