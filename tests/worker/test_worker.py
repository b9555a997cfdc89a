"""Every verdict, and the isolation of cells, in real processes on the made-up library."""

import pytest
from toy import Project, case

HANGS = 'Hangs("toylib.faults:hang", after=0.3)'
WRONG = 'WrongValue("off by one")'
MEDDLES = """
    with trigger():
        assert not faults.STATE and "SEEN" not in os.environ and not os.listdir(".") and not hasattr(sys, "seen")
        assert not os.listdir(os.environ["HOME"]) and not os.listdir(__import__("tempfile").gettempdir())
    faults.STATE.append(1); os.environ["SEEN"] = "1"; sys.seen = 1
    for folder in (".", os.environ["HOME"], os.environ["TMPDIR"]):
        open(os.path.join(folder, "left"), "w").close()
    os.chdir("/")
"""
IN_C = """
    parser = __import__("pyexpat").ParserCreate()
    parser.StartElementHandler = len
    with trigger():
        parser.Parse("<a/>")
"""
ZOO = {
    "passes": ("pass", case("with trigger(): pass")),
    "shows_the_bug": ("bug", case("with trigger(): faults.fail()")),
    "in_an_older_stack": ("other", case("with trigger(): faults.fail(lambda text: ValueError('no\\nCaused by op: ' + text))")),
    "wrong_exception": ("other", case("with trigger(): faults.fail(KeyError)")),
    "ends_in_a_frame_of_c_code": ("bug", case(IN_C, 'Raises("TypeError", "", inside="*:test_it")')),
    "before_the_trigger": ("blocked", case("faults.fail()\nwith trigger(): pass")),
    "after_the_trigger": ("other", case("with trigger(): pass\nfaults.fail()")),
    "no_trigger": ("blocked", case("pass")),
    "work_not_done": ("other", case("with trigger(): pass\nassert faults.STATE")),
    "in_a_thread": ("bug", case("with trigger(): faults.fail_in_thread(delay=0.2)")),
    "in_a_daemon": ("bug", case("with trigger(): faults.fail_in_thread(daemon=True); time.sleep(0.5)")),
    "thread_before": ("blocked", case("faults.fail_in_thread(); time.sleep(0.5)\nwith trigger(): pass")),
    "hangs": ("bug", case("with trigger(): faults.hang()", HANGS)),
    "slow_set_up_is_no_hang": ("pass", case("time.sleep(0.8)\nwith trigger(): pass", HANGS)),
    "hangs_unexpectedly": ("other", case("with trigger(): faults.hang()", extra="timeout=2")),
    "segfaults": ("bug", case("with trigger(): faults.segfault()", 'Dies("SIGSEGV")')),
    "segfaults_unexpectedly": ("other", case("with trigger(): faults.segfault()")),
    "exits_with_zero": ("other", case("with trigger(): faults.leave()")),
    "raises_system_exit": ("other", case("with trigger(): sys.exit(0)")),
    "wrong_value": ("bug", case("with trigger(): pass\ncompare(3, right=2, wrong=3)", WRONG)),
    "third_value": ("other", case("with trigger(): pass\ncompare(4, right=2, wrong=3)", WRONG)),
    "refuses": ("pass", case("with trigger(), refused(KeyError, 'planted'): faults.fail(KeyError)")),
    "does_not_refuse": ("other", case("with trigger(), refused(KeyError, 'planted'): pass")),
    "reaches_milestone": ("pass", case("with trigger(), stopped_at('toylib.faults:hang'): faults.hang()")),
    "misses_milestone": ("other", case("with trigger(), stopped_at('toylib.faults:hang'): pass")),
    "failing_control": ("blocked", case("with trigger(): faults.fail()", extra="control='x'", arguments="control")),
    "intermittent": ("bug", case("with trigger(): os.environ['PYTHONHASHSEED'] == '2' and faults.fail()", extra="intermittent=4")),
    "meddles": ("pass", case(MEDDLES, extra="params={'turn': [1, 2, 3, 4, 5]}", arguments="turn")),
    "sees_only_the_kit": ("pass", case("with trigger(), refused(ImportError, 'repro.judging'): import repro.judging")),
    "sees_no_token": ("pass", case("with trigger(): assert 'hunter2' not in str(os.environ)")),
    "hidden": ("pass", case("with trigger(), refused(ImportError, 'No module named'): import this", extra="hides='this'")),
    "reads_stdin": ("pass", case("with trigger(): assert sys.stdin.read() == ''")),
    "floods": ("bug", case("for _ in range(1024): os.write(1, b'\\xff\\x00\\x1b[31m\\n' * 2**17)\nwith trigger(): faults.fail()")),
    "odd_message": ("other", case("with trigger(): raise KeyError('\\udcff' + 'x' * 10**7)")),
    "leaves_children": ("pass", case("with trigger(): subprocess.Popen(['sleep', '600'], start_new_session=True)")),
    "eats_memory": ("error", case("with trigger(): kept = [b'x' * 2**26 for _ in range(40)]; time.sleep(30)")),
    "killed": ("error", case("with trigger(): os.kill(os.getpid(), 9)")),
    "other_copy": ("error", case("del sys.modules['toylib']\nopen('toylib.py', 'w').close()\nsys.path.insert(0, os.getcwd())\nwith trigger(): import toylib")),
}  # fmt: skip


@pytest.mark.parametrize("mode", [[], ["--fresh"]], ids=["forked", "fresh"])
def test_each_planted_fault_gets_its_verdict(tmp_path, env, mode):
    project = Project(tmp_path / "zoo", env | {"API_TOKEN": "hunter2"}, {name: text for name, (_, text) in ZOO.items()})
    project.pytest(*mode)
    cells = [cell for cell in project.results()["cells"] if not cell["control"]]
    assert {(cell["case"], cell["verdict"]) for cell in cells} == {
        (name, verdict) for name, (verdict, _) in ZOO.items()
    }
    assert (project.folder / "results/results.json").stat().st_size < 200_000
    assert not project.processes()
    assert not list(project.scratch.iterdir())


def test_repeats_that_disagree_are_flaky_and_never_recorded(make_project):
    project = make_project({"dice": case("with trigger(): os.environ['PYTHONHASHSEED'] == '1' and faults.fail()")})
    done = project.pytest("--repeat=3", "--update")
    (cell,) = project.results()["cells"]
    assert (done.returncode, cell["verdict"]) == (1, "flaky")
    assert "bug in 1 of 3" in cell["detail"]
    assert not (project.catalogue / "matrix/record").exists()


def test_a_time_out_counts_only_after_a_second_try(make_project, tmp_path):
    marker = str(tmp_path / "tried")
    body = f"first = not os.path.exists({marker!r})\nopen({marker!r}, 'w').close()\nwith trigger(): first and faults.hang()"
    project = make_project({"slow_once": case(body, extra="timeout=3")})
    assert project.pytest().returncode == 0
    assert [*project.verdicts().values()] == ["pass"]


def test_a_subject_that_cannot_be_imported_is_blocked_with_its_own_error(make_project):
    project = make_project(releases=["1.8"])
    assert project.pytest().returncode == 1
    assert {(cell["verdict"], cell["signature"]) for cell in project.results()["cells"]} == {
        ("blocked", "ModuleNotFoundError at toylib:<module>")
    }


def test_each_release_reads_what_each_release_wrote(make_project):
    text = """
from repro import *

def write(tmp_path):
    import toylib
    (tmp_path / "saved").write_text(str(toylib.FORMAT))

@case("toy/toylib#3", needs="toylib", symptom=WrongValue("another format"), writer=write)
def test_read(tmp_path):
    import toylib
    with trigger():
        compare(int((tmp_path / "saved").read_text()) == toylib.FORMAT, right=True, wrong=False)
"""
    project = make_project({"formats": text}, releases=["1.1", "1.2", "1.8"])
    project.pytest("-k", "not toylib-1.8")
    grid = {(cell["params"]["writer"], cell["subject"]["id"]): cell["verdict"] for cell in project.results()["cells"]}
    assert grid == {
        ("1.1", "1.1"): "pass", ("1.1", "1.2"): "bug",
        ("1.2", "1.1"): "bug", ("1.2", "1.2"): "pass",
        ("1.8", "1.1"): "blocked", ("1.8", "1.2"): "blocked",
    }  # fmt: skip
