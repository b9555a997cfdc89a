"""`check` leaves out the cases that a change cannot reach, and never one that it breaks."""

import pytest
from toy import FAULTS, SCRIPT, case, library

TOOLS = "".join(f"def {name}():\n    return 1\n\n" for name in ("direct", "threaded", "forked", "started", "idle"))
WAYS = {
    "direct": "assert tools.direct() == 1",
    "threaded": "assert __import__('multiprocessing.dummy').dummy.Pool(1).apply(lambda: tools.threaded()) == 1",
    "forked": "os.fork() or os._exit(tools.forked())\nassert os.wait()[1] == 256",
    "started": "assert os.system('python -c \"from toylib import tools; exit(tools.started())\"') == 256",
}
WRITER = "def write():\n    from toylib import tools\n    open('file', 'w').write(str(tools.direct()))\n"
STOPS_EARLY = """\
with stopped_at("toylib.faults:hang"):
    try:
        faults.hang()
    finally:
        assert tools.threaded() == 1
"""
TRACED_BY_ANOTHER = "sys.settrace(None)\nassert tools.idle() == 1"


def calling(code):
    return case(f"from toylib import tools\nwith trigger(): pass\n{code}")


@pytest.fixture
def project(make_project):
    project = make_project({name: calling(code) for name, code in WAYS.items()})
    project.write("bug.py", SCRIPT)
    return project


@pytest.fixture
def base(repo):
    return repo.commit(library(), **{"toylib/faults.py": FAULTS, "toylib/tools.py": TOOLS, "toylib/data.txt": "1"})


def checked(project, repo, base, *flags):
    answer = project.json("check", "bug.py", f"--source={repo.folder}", f"--base={base}", *flags)[1]
    return answer["outcome"], set(answer["unreached"]), answer


def edited(function, body="return 2"):
    return {"toylib/tools.py": TOOLS.replace(f"{function}():\n    return 1", f"{function}():\n    {body}")}


def test_each_mutation_runs_just_the_case_that_reaches_it(project, repo, base):
    for name in WAYS:
        repo.write(library(planted=""), **edited(name))
        assert checked(project, repo, base)[:2] == ("breaks", set(WAYS) - {name})
    repo.write(**edited("idle"))
    outcome, unreached, answer = checked(project, repo, base)
    assert (outcome, unreached) == ("closes", set(WAYS)) and "Left out: 4 cases" in answer["comment"]
    assert checked(project, repo, base, "--fresh")[:2] == ("closes", set())


def test_cases_that_hang_stop_early_or_have_a_writer_are_traced_too(make_project, repo, base):
    hangs = case("with trigger(): faults.hang()", symptom='Hangs("toylib.faults:hang", after=1)')
    stops = calling(STOPS_EARLY)
    reads = calling("assert open('file').read() == '1'").replace("@case(", f"{WRITER}\n@case(")
    project = make_project(
        {"hangs": hangs, "stops": stops, "reads": reads.replace('"toylib",', '"toylib", writer=write,')}
    )
    project.write("bug.py", SCRIPT)
    for function, reached in (("idle", ""), ("threaded", "stops"), ("direct", "reads")):
        repo.write(library(planted=""), **edited(function))
        expected = ("breaks" if reached else "closes", {"hangs", "stops", "reads"} - {reached})
        assert checked(project, repo, base)[:2] == expected


def test_where_reach_is_unknown_they_run(project, repo, base):
    repo.write(**edited("idle", 'return f"{1=}"'))
    assert checked(project, repo, base)[:2] == ("breaks", set())
    repo.write(**edited("idle"), **{"toylib/data.txt": "2"})
    assert checked(project, repo, base)[1] == set()
    repo.write(**{"toylib/data.txt": "1"})
    project.write("compat/cases/untraced.py", calling(TRACED_BY_ANOTHER))
    assert checked(project, repo, base)[:2] == ("breaks", set(WAYS))


def test_a_trace_of_an_earlier_base_counts_only_while_the_case_runs_the_same_code(project, repo, base):
    repo.write(**edited("idle"))
    assert checked(project, repo, base)[1] == set(WAYS)
    calls_idle = edited("direct", "return idle()")
    later = repo.commit(**calls_idle)
    repo.write(
        **{name: text.replace("idle():\n    return 1", "idle():\n    return 2") for name, text in calls_idle.items()}
    )
    assert checked(project, repo, later)[:2] == ("breaks", set(WAYS) - {"direct"})
