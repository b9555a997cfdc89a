"""`--changed` runs the cells whose inputs differ from those of their record."""

import json

import pytest
from toy import TRAIN_TWICE, case


@pytest.fixture
def project(make_project):
    cases = {"train_twice": TRAIN_TWICE, "_kind": "KIND = ValueError\n"}
    cases["fails"] = case("from ._kind import KIND\nwith trigger():\n    faults.fail(KIND)")
    project = make_project(cases, ["1.2", "1.3"])
    assert project.repro("run", "--update").returncode == 0
    return project


def changed(project, *flags):
    done = project.repro("run", "--changed", "--json", *flags)
    return done.returncode, {cell["case"] for cell in json.loads(done.stdout or "{}").get("cells", ())}


def test_only_what_was_edited_runs_and_a_stale_record_is_red(project):
    assert changed(project) == (0, set())
    project.write("compat/cases/train_twice.py", TRAIN_TWICE.replace("\n", "\r\n"))
    assert changed(project) == (0, set())
    project.write("compat/cases/_kind.py", "KIND = KeyError\n")
    assert changed(project) == (1, {"fails"})
    assert changed(project, "--update") == (0, {"fails"})
    assert changed(project) == (0, set())


def test_a_stacks_settings_and_its_lock_count(project):
    path = project.catalogue / "matrix/matrix.toml"
    path.write_text(path.read_text().replace('python = "3.6"', 'python = "3.6", env = { A = "1" }'))
    assert changed(project, "--update") == (0, {"fails", "train_twice"})
    path.write_text(path.read_text().replace('python = "3.6"', 'python = "3.6", packages = ["helper"]'))
    assert project.repro("lock").returncode == 0
    assert changed(project) == (0, {"fails", "train_twice"})


def test_an_update_of_some_cells_does_not_vouch_for_the_others(project):
    project.write("compat/cases/train_twice.py", TRAIN_TWICE + "    assert kind\n")
    assert project.repro("run", "--update", "-k", "fast").returncode == 0
    assert changed(project) == (0, {"train_twice"})


def test_a_record_without_digests_opens_and_counts_as_changed(project):
    path = project.catalogue / "matrix/record/fails.json"
    path.write_text(json.dumps({"schema": 1, "cells": json.loads(path.read_text())["cells"]}))
    assert changed(project) == (0, {"fails"})
