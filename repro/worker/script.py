"""Runs a script as `python script.py` would, and tells who ended it."""

import atexit
import os
import sys
import traceback
import types
from pathlib import Path
from typing import List, NoReturn

from repro.api import events
from repro.worker import background


def run(path: str, arguments: List[str]) -> None:
    sys.path.insert(0, os.path.dirname(path))
    sys.argv = [path, *arguments]
    main = types.ModuleType("__main__")
    main.__file__ = path
    sys.modules["__main__"] = main
    own_pid = os.getpid()
    _watch_hard_exits(own_pid)
    status = 0
    try:
        code = compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
        events.emit("entered")
        exec(code, vars(main))
    except BaseException as error:
        error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
        # A child that was forked may come back here too, and must not speak for the cell.
        if os.getpid() != own_pid:
            raise
        status = _report(error)
    else:
        if os.getpid() != own_pid:
            return
        events.emit("finished")
    background.await_threads()
    try:
        # Before 3.10, only this call tells of a handler's exception.
        atexit._run_exitfuncs()
    except Exception as error:
        events.emit("ignored", **events.described(error))
    events.report_imports()
    sys.exit(status)


def _report(error: BaseException) -> int:
    if not isinstance(error, SystemExit):
        events.report_exception(error)
        return 1
    status = error.code if isinstance(error.code, int) else int(error.code is not None)
    events.emit("exit", status=status, **events.described(error))
    return status


def _watch_hard_exits(own_pid: int) -> None:
    leave = os._exit

    def _exit(status: int) -> NoReturn:
        if os.getpid() == own_pid:
            stack = list(traceback.walk_stack(sys._getframe(1)))[::-1]
            events.emit("exit", status=status, type="os._exit", message=str(status), frames=events.frames_of(stack))
            events.report_imports()
        leave(status)

    os._exit = _exit
