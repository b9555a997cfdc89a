"""The process of one cell: runs a case's body or a script, and tells what happens."""

import atexit
import faulthandler
import gc
import importlib
import json
import os
import random
import signal
import sys
import threading
import time
import types
from pathlib import Path
from typing import Any, Dict, NoReturn

from repro.api import events, steps
from repro.worker import processes, visibility

DUMP_SIGNAL = signal.SIGRTMIN + 7
DAEMON_GRACE_SECONDS = 0.1
_NEW_INTERPRETER = "import sys; del sys.path[0]; from repro.worker.cell import run; run(sys.argv[1])"


def start(folder: str) -> NoReturn:
    """Turn this newly forked process into the cell whose job is in `folder`."""
    job = _read_job(folder)
    os.setsid()
    processes.adopt_orphans()
    os.chdir(os.path.join(folder, "work"))
    os.environ.update(HOME=os.path.join(folder, "home"), TMPDIR=os.path.join(folder, "tmp"))
    os.environ[events.EVENTS_VARIABLE] = os.path.join(folder, "events")
    os.environ[events.WATCHED_VARIABLE] = " ".join(job["watched"])
    visibility.lay(job["layers"])
    if job["fresh"]:
        os.environ["PYTHONHASHSEED"] = str(job["seed"])
        os.execv(sys.executable, [sys.executable, "-c", _NEW_INTERPRETER, folder])
    _forget_zygote(job["seed"])
    run(folder)
    raise AssertionError("only scripts return, and they run in new interpreters")


def run(folder: str) -> None:
    job = _read_job(folder)
    visibility.hide(job["hides"])
    _watch_threads()
    stacks = os.open(os.path.join(folder, "stacks"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.enable(stacks)
    faulthandler.register(DUMP_SIGNAL, stacks)
    events.emit("started")
    if job["script"]:
        _run_script(job["script"], len(job["layers"]))
    else:
        _run_case(job)


def _read_job(folder: str) -> Dict[str, Any]:
    job: Dict[str, Any] = json.loads(Path(folder, "job").read_text())
    return job


def _forget_zygote(seed: int) -> None:
    """Reset the state that a new interpreter would not share with other cells."""
    if not hasattr(gc, "freeze"):
        # On Python 3.6 the zygote's objects are in the oldest generation, so leave that one alone.
        gc.set_threshold(*gc.get_threshold()[:2], 2**30)
    gc.enable()
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)
    importlib.import_module("tempfile").__dict__["tempdir"] = None


def _watch_threads() -> None:
    """Report exceptions that end a thread. Python 3.6 has no hook for them."""
    start_thread = threading.Thread.start

    def start_watched(thread: threading.Thread) -> None:
        body = thread.run
        from_trigger = steps.triggered.is_set() or getattr(threading.current_thread(), "_from_trigger", False)

        def watched() -> None:
            try:
                body()
            except SystemExit:
                raise
            except BaseException as error:
                events.report_exception(error, thread.name, from_trigger)
                raise
            finally:
                vars(thread).pop("run", None)

        vars(thread).update(run=watched, _from_trigger=from_trigger)
        start_thread(thread)

    threading.Thread.start = start_watched  # type: ignore[method-assign,assignment]


def _run_case(job: Dict[str, Any]) -> NoReturn:
    own_pid = os.getpid()
    try:
        declaration = getattr(importlib.import_module(job["module"]), job["attribute"])
        body = declaration.writer if job["writes"] else declaration.body
        offered = dict(job["params"], control=job["control"], tmp_path=Path.cwd())
        wanted = body.__code__.co_varnames[: body.__code__.co_argcount]
        body(**{name: offered[name] for name in wanted})
        _await_threads()
        events.report_imports()
        # A child that the library forked may come back here too, and must not speak for the cell.
        if os.getpid() == own_pid:
            events.emit("finished")
    except BaseException as error:
        events.report_exception(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(0)


def _await_threads() -> None:
    # Idle pool threads are not daemons on newer Pythons; these hooks end them, as at a normal exit.
    for hook in reversed(getattr(threading, "_threading_atexits", [])):
        hook()
    while True:
        others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
        foreground = [thread for thread in others if not thread.daemon]
        if not foreground:
            break
        foreground[0].join()
    deadline = time.monotonic() + DAEMON_GRACE_SECONDS
    while time.monotonic() < deadline and any(thread.is_alive() for thread in others):
        time.sleep(0.005)


def _run_script(path: str, layer_count: int) -> None:
    """Run the script as `python script.py` would, up to the interpreter's normal exit."""
    # After the layers: the script may lie in a checkout of the very library that is under test.
    sys.path.insert(1 + layer_count, os.path.dirname(path))
    sys.argv = [path]
    main = types.ModuleType("__main__")
    main.__file__ = path
    sys.modules["__main__"] = main
    atexit.register(events.report_imports)
    try:
        code = compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
        events.emit("entered")
        exec(code, vars(main))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (0, None)):
            events.report_exception(error.with_traceback(error.__traceback__ and error.__traceback__.tb_next))
            raise SystemExit(1) from None
