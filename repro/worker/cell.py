"""The process of one cell: runs a case's body or a script, and tells what happens."""

import faulthandler
import gc
import importlib
import json
import os
import random
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, List, NoReturn, Optional

from repro.api import events
from repro.worker import background, environments, processes, script, sharing, tracing

DUMP_SIGNAL = signal.SIGRTMIN + 7
_NEW_INTERPRETER = "import sys; del sys.path[0]; from repro.worker.cell import run; run(sys.argv[1])"


def start(folder: str, environment: Optional[str], run_as_new: Callable[[str, Dict[str, Any]], None]) -> NoReturn:
    """Turn this newly forked process into the cell whose job is in `folder`.

    With no `environment`, the zygote is in the right one already."""
    job = _read_job(folder)
    os.setsid()
    processes.adopt_orphans()
    os.chdir(os.path.join(folder, "work", os.path.dirname(job["script"])))
    os.environ.update(job["variables"], HOME=os.path.join(folder, "home"), TMPDIR=os.path.join(folder, "tmp"))
    events.direct_to(os.path.join(folder, "events"), job["watched"])
    if job["fresh"]:
        os.environ["PYTHONHASHSEED"] = str(job["seed"])
    if environment and job["fresh"] and not job["taken"]:
        environments.execute(environment, _NEW_INTERPRETER, folder)
    if environment:
        environments.enter(environment)
    _forget_zygote()
    if job["taken"]:
        run_as_new(folder, job)
    random.seed(job["seed"])
    for name in job["seeded"]:
        if name in sys.modules:
            sys.modules[name].seed(job["seed"])
    run(folder)
    raise AssertionError("only scripts return, and they are fresh")


def run(folder: str, finishing: Callable[[], None] = lambda: None) -> None:
    job = _read_job(folder)
    background.watch_threads()
    background.watch_finalizers()
    stacks = os.open(os.path.join(folder, "stacks"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.enable(stacks)
    faulthandler.register(DUMP_SIGNAL, stacks)
    if job["shares_imports"]:
        finders: List[Any] = sys.meta_path
        finders.insert(0, sharing.Finder(folder, job["unshared"], job["taken"]))
    if job["traces_reach"]:
        finishing = _trace_reach(folder, job)
    events.emit("started")
    if job["script"]:
        script.run(os.path.join(folder, "work", job["script"]), job["arguments"])
    else:
        _run_case(job, finishing)


def case_call(job: Dict[str, Any]) -> Callable[[], object]:
    """The case's function, with the arguments that it takes."""
    declaration = getattr(importlib.import_module(job["module"]), job["attribute"])
    body = declaration.writer if job["writes"] else declaration.body
    offered = dict(job["params"], control=job["control"], tmp_path=Path.cwd())
    return partial(body, **{name: offered[name] for name in body.__code__.co_varnames[: body.__code__.co_argcount]})


def _trace_reach(folder: str, job: Dict[str, Any]) -> Callable[[], None]:
    os.environ[tracing.REACH_VARIABLE] = json.dumps([os.path.join(folder, tracing.REACH), job["subject_modules"]])
    tracer, own_pid = tracing.trace_reach(lambda: events.emit("untraced")), os.getpid()
    return lambda: events.emit("traced") if tracer.saw_all and os.getpid() == own_pid else None


def _read_job(folder: str) -> Dict[str, Any]:
    job: Dict[str, Any] = json.loads(Path(folder, "job").read_text())
    return job


def _forget_zygote() -> None:
    """Reset the state that a new interpreter would not share with other cells."""
    gc.enable()
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = None


def _run_case(job: Dict[str, Any], finishing: Callable[[], None]) -> NoReturn:
    own_pid = os.getpid()
    try:
        case_call(job)()
        background.await_threads()
        events.report_imports()
        # A child that the library forked may come back here too, and must not speak for the cell.
        if os.getpid() == own_pid:
            events.emit("finished")
    except BaseException as error:
        events.report_exception(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
    finally:
        try:
            finishing()
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(0)
