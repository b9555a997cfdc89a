"""The cache keeps to its size, and deletes only what we made."""

import os

import pytest
from toy import SCRIPT

from repro.packages.cache import STORE, Cache
from repro.packages.eviction import KINDS, disk_bytes
from repro.support.errors import UsageError


def fill(cache, name, size=300_000):
    return cache.folder("layers", name, lambda folder: (folder / "data").write_bytes(b"x" * size))


def test_the_users_files_survive_a_run_and_pruning(project, own_cache, tmp_path):
    theirs = [own_cache.parent / kind / "run-1" / "weights" for kind in (*KINDS, "runs", "locks")]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.write_text("theirs")
    project.write("bug.py", SCRIPT)
    assert project.repro("try", "bug.py", "--across=toylib==1.3").returncode == 0
    code, left = project.json("cache", "--prune", env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert (code, left["bytes"]) == (0, 0) and all(path.read_text() == "theirs" for path in theirs)


def test_a_folder_of_our_name_that_we_did_not_make_is_left_alone(tmp_path):
    (tmp_path / STORE / "tools").mkdir(parents=True)
    with pytest.raises(UsageError, match="did not make"), Cache(tmp_path).exclusively():
        pass
    assert os.listdir(tmp_path / STORE) == ["tools"]


def test_what_was_used_longest_ago_is_dropped_but_nothing_that_a_run_may_use(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("REPRO_CACHE_LIMIT", "1MB")
    for age, name in enumerate(["newest", "middle", "oldest"], 1):
        os.utime(fill(Cache(tmp_path), name), (10**9 - age, 10**9 - age))
    cache = Cache(tmp_path)
    with cache.leased():
        kept = [fill(cache, "oldest"), fill(cache, "new"), fill(cache, "newer"), fill(cache, "newer still")]
        with Cache(tmp_path).leased():
            assert all(folder.exists() for folder in kept) and not cache.has("layers", "middle")
        os.utime(kept[1], (10**9, 10**9))
    assert disk_bytes(cache.root / "layers") <= 10**6 and not kept[1].exists() and kept[3].exists()
    assert capsys.readouterr().err.startswith("repro: keeping the cache to its limit")


def test_a_file_that_was_added_to_a_folder_is_damage(tmp_path):
    (fill(Cache(tmp_path), "one") / "stray").touch()
    assert os.listdir(fill(Cache(tmp_path), "one")) == ["data"]


def test_a_limit_needs_its_unit(monkeypatch):
    monkeypatch.setenv("REPRO_CACHE_LIMIT", "40")
    with pytest.raises(UsageError, match="40GB"):
        Cache()
