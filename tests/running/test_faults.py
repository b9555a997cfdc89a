"""Faults of the machine and the network: never a verdict, never exit 0, and the next run recovers."""

import os
import resource
import signal

import pytest
from toy import REPRO, TRAIN_TWICE, Index, assert_one_line, case, eventually, finish, toy_wheels

from repro.backends.local import LocalBackend
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.errors import HarnessError

HEALTHY = ["bug", "bug", "pass", "pass"]


def assert_all_errors(project, done, *words):
    cells = project.results()["cells"]
    assert done.returncode == 3 and {cell["verdict"] for cell in cells} == {"error"}
    assert all(word in cells[0]["detail"] for word in words), cells[0]["detail"]
    assert "Traceback" not in done.stdout + done.stderr


def assert_recovers(project):
    done = project.repro("run", "-k", "train_twice")
    assert (done.returncode, sorted(project.verdicts().values())) == (0, HEALTHY), done.stdout


@pytest.fixture
def waiting(make_project, tmp_path):
    """A project whose last cell writes its process id to a file, then waits until that file is gone."""
    marker = tmp_path / "waiting"
    body = f"""
        subprocess.Popen(['sleep', '600'], start_new_session=True)
        with open('id', 'w') as file: file.write(str(os.getpid()))
        os.rename('id', {str(marker)!r})
        with trigger():
            while os.path.exists({str(marker)!r}): time.sleep(0.05)
    """
    project = make_project({"train_twice": TRAIN_TWICE, "waits": case(body, extra="timeout=300")})
    project.marker = marker
    return project


def start_until_waiting(project, *options):
    # On one core, so that the other cells have finished when the last one starts.
    one_core = {min(os.sched_getaffinity(0))}
    run = project.start(REPRO, "run", *options, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    eventually(project.marker.exists)
    return run


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_a_cell(waiting, number):
    run = start_until_waiting(waiting, "--update")
    run.send_signal(number)
    assert finish(run).returncode != 0
    eventually(lambda: not waiting.processes() and not list(waiting.scratch.glob("repro-*")))
    if number != signal.SIGKILL:
        assert waiting.results()["partial"] and sorted(waiting.verdicts().values()) == HEALTHY
    assert not (waiting.catalogue / "matrix/record/waits.json").exists()
    assert_recovers(waiting)


@pytest.mark.parametrize("generation", [1, 2, 3, 4], ids=["subject", "stack", "bare", "supervisor"])
def test_a_killed_worker_is_an_error(waiting, generation):
    run = start_until_waiting(waiting)
    (cell,) = [process for process in waiting.processes() if process.pid == int(waiting.marker.read_text())]
    cell.parents()[generation - 1].kill()
    assert finish(run).returncode == 3
    assert waiting.verdicts()["waits[old-toylib-1.3]"] == "error"
    eventually(lambda: not waiting.processes())


def test_a_killed_xdist_node_is_not_green(waiting):
    run = start_until_waiting(waiting, "-n", "2")
    (cell,) = [process for process in waiting.processes() if process.pid == int(waiting.marker.read_text())]
    next(parent for parent in cell.parents() if parent.ppid() == run.pid).kill()
    assert finish(run).returncode != 0 and waiting.results()["partial"]
    eventually(lambda: not waiting.processes())


def test_pruning_waits_for_no_run_and_harms_none(waiting, tmp_path):
    run = start_until_waiting(waiting)
    pruned = waiting.repro("cache", "--prune", env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    waiting.marker.unlink()
    assert_one_line(pruned, 3, "A run is using the cache")
    assert finish(run).returncode == 0


def test_spoilt_downloads_and_no_network(project, own_cache):
    with Index(toy_wheels()) as index:
        project.env["UV_DEFAULT_INDEX"] = index.url.replace("//", "//user:hunter2@")
        for index.fault, cause in (("cut", "Cannot download"), ("corrupt", "hash")):
            assert_all_errors(project, project.repro("run"), cause, "run again")
            assert not list(own_cache.glob("layers/toylib*")) and not list(own_cache.rglob("*.part"))
        index.fault = "stall"
        project.write("bug.py", "import toylib")
        for command in (["run"], ["try", "bug.py", "--across=stranger"]):
            for number in (signal.SIGINT, signal.SIGKILL):
                index.stalled.clear()
                run = project.start(REPRO, *command)
                assert index.stalled.wait(120)
                run.send_signal(number)
                done = finish(run)
                assert done.returncode != 0 and "Traceback" not in done.stderr
    done = project.repro("run")
    assert_all_errors(project, done, "network")
    assert "hunter2" not in done.stdout + done.stderr + str(project.results())
    with Index(toy_wheels()) as index:
        project.env["UV_DEFAULT_INDEX"] = index.url
        assert_recovers(project)
    # Warm, with the index gone.
    assert_recovers(project)


def test_a_cache_that_is_full_half_built_shared_half_deleted_and_pruned(project, own_cache, tmp_path):
    full = project.repro("run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)))
    assert_all_errors(project, full, "disk")
    assert not list(own_cache.glob("interpreters/*"))

    killed = project.start(REPRO, "run")
    eventually(lambda: list(own_cache.glob("interpreters/*/*")))
    killed.kill()
    finish(killed)
    together = [project.start(REPRO, "run", f"--out=out{number}") for number in range(2)]
    assert [finish(run).returncode for run in together] == [0, 0]

    (library,) = own_cache.glob("layers/toylib*/lib/*/site-packages/toylib/__init__.py")
    library.write_text("")
    next(own_cache.glob("archives/*/toylib*")).write_text("damaged")
    next(own_cache.glob("interpreters/*/lib/python3.6/json/decoder.py")).unlink()
    assert_recovers(project)

    (own_cache.parent / "not ours").write_text("kept")
    code, left = project.json("cache", "--prune", env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert (code, left["bytes"]) == (0, 0) and (own_cache.parent / "not ours").exists()


def test_a_cache_that_cannot_be_written(project):
    blocked = project.write("a file", "") / "cache"
    assert_all_errors(project, project.repro("run", env={"REPRO_CACHE": str(blocked)}), "REPRO_CACHE")


def test_no_engine(project, tmp_path):
    done = project.repro("run", "--backend=docker", env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert_all_errors(project, done, "No Docker engine answers")


def test_an_unsupported_platform(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "platform_name", lambda: "darwin-arm64")
    with pytest.raises(HarnessError, match=r"darwin-arm64.*--backend=docker"):
        LocalBackend(Cache(tmp_path)).check()


def test_a_hostile_environment_changes_nothing(project):
    for place in ("shadow", "user/lib/python3.6/site-packages", "."):
        project.write(f"{place}/toylib.py", "raise SystemExit('the wrong toylib')")
    project.write("user/lib/python3.6/site-packages/usercustomize.py", "import os; os._exit(0)")
    project.write("uv.toml", "no-index = true\nnonsense = 1\n")
    project.write("pip.conf", "[global]\nno-index = true\n")
    project.env |= {name: str(project.folder / "shadow") for name in ("PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX")}
    project.env |= {"PYTHONUSERBASE": str(project.folder / "user"), "LANG": "C", "LC_ALL": "C", "UV_OFFLINE": "1"}
    project.env |= {"PIP_CONFIG_FILE": "pip.conf", "UV_CONFIG_FILE": "uv.toml", "PYTHONWARNINGS": "error::UserWarning"}
    assert_recovers(project)
    project.write("scripts/uses.py", "import stranger\n")
    code, results = project.json("try", "scripts/uses.py", "--across=stranger==1.0", "--python=3.6")
    assert (code, results["cells"][0]["verdict"]) == (0, "pass")
