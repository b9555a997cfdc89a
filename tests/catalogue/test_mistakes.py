"""A mistake in a user's file is told in one line, with the file, the place and the fix."""

import pytest
from toy import TRAIN_TWICE, assert_one_line

CASE = "compat/cases/train_twice.py"
MATRIX = "compat/matrix/matrix.toml"
LOCK = "compat/matrix/locks/stacks/old.json"
RECORD = "compat/matrix/record/train_twice.json"


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        (CASE, "from repro", "import toylib\nfrom repro", ["train_twice.py:2", "inside the function"]),
        (CASE, "def test", "de test", ["train_twice.py:6", "SyntaxError"]),
        (CASE, "workaround=", "workround=", ["train_twice.py:4", "workround"]),
        (CASE, "toylib>=1.1", "toylib=>1.1", ["train_twice.py:4", "adding-a-case"]),
        (CASE, '"already trained"', '"already ("', ["train_twice.py:4", "missing )"]),
        (CASE, "(kind, control)", "(sort, control)", ["train_twice.py:4", "sort"]),
        (CASE, '["fast", "slow"]', '["fast", "fast"]', ["Two cells are named"]),
        (CASE, '"toylib>=1.1"', '["toylib", "python>=4"]', ["train_twice.py", "no stack"]),
        (MATRIX, "[stacks]", "[stacks", ["matrix.toml", "line 3"]),
        (MATRIX, 'python = "3.6"', 'pyhton = "3.6"', ["matrix.toml", "pyhton", "stacks"]),
        (MATRIX, 'python = "3.6"', 'python = "3.7"', ["matrix.toml", "has changed", "repro lock"]),
        (MATRIX, '["1.3"]', '["1.3", "1.4"]', ["matrix.toml", "toylib", "repro lock"]),
        (MATRIX, '["old", "new"]', '["older"]', ["matrix.toml", "subjects.toylib", "older"]),
        (MATRIX, "schema = 1", "schema = 2", ["matrix.toml", "schema 2", "Upgrade"]),
        (LOCK, '"conda": [', '"conda": [[', ["old.json", "line", "repro lock old"]),
        (LOCK, '"schema": 1', '"schema": 7', ["old.json", "schema 7"]),
        (RECORD, '"bug"', '"bgu"', ["train_twice.json", "[a]", "bgu", "--update"]),
        (RECORD, '"bug"', "<<<<<<< HEAD", ["train_twice.json", "line 2", "--update"]),
    ],
)
def test_a_mistake(project, name, old, new, words):
    project.write(RECORD, '{"schema": 1,\n "cells": {"[a]": "bug"}}')
    text = (project.folder / name).read_text()
    assert old in text
    project.write(name, text.replace(old, new))
    assert_one_line(project.repro("run"), 2, *words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"schema": 2, "cells": 7}', ["schema 2", "Upgrade"]),
        ('{"schema": 1, "platform": "x", "cells": [{"id": 1}]}', ["$.cells[0].id"]),
        ('{"schema": 1,\n"cel', ["truncated"]),
        (b"{\xff}", ["UTF-8"]),
    ],
)
def test_a_mistake_in_results(project, text, words):
    project.write("old.json", text)
    assert_one_line(project.repro("report", "old.json"), 2, "old.json", *words)


def test_files_as_windows_saves_them_give_the_same_verdicts(project):
    project.pytest("--update")
    clean = project.verdicts()
    for name in (CASE, MATRIX, LOCK, RECORD):
        project.write(name, "\ufeff" + (project.folder / name).read_text().replace("\n", "\r\n") + "\r\n")
    assert project.pytest().returncode == 0 and project.verdicts() == clean
    assert all(cell["expected"] for cell in project.results()["cells"])
    assert (project.folder / CASE).read_text(encoding="utf-8-sig").startswith(TRAIN_TWICE)
