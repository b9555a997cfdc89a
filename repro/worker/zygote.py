"""A process that has imported something once and forks a child for each order."""

import array
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
import threading
import traceback
from typing import Any, Dict, List, NoReturn, Set, Tuple

from repro.worker import as_new, cell, environments, freezing, processes, sharing

Order = Dict[str, Any]
_MESSAGE_LIMIT = 65536
_NEW_INTERPRETER = (
    "import sys; del sys.path[0]; import repro.worker.cell; known = set(sys.modules); "
    "from repro.worker import zygote; zygote.start_anew(known, int(sys.argv[1]))"
)


def send(control: socket.socket, order: Order, fds: List[int]) -> None:
    control.sendmsg([json.dumps(order).encode()], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))])


def start_anew(known: Set[str], descriptor: int) -> NoReturn:
    """`known` are the modules that a cell in a new interpreter starts with. Whoever wants another imports it again."""
    for name in set(sys.modules) - known:
        del sys.modules[name]
    control = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET, fileno=descriptor)
    control.set_inheritable(False)
    control.send(b"[]")
    main(control)


def main(control: socket.socket) -> NoReturn:
    """Each child comes back here, so a cell's stack is equally deep however many zygotes are above it."""
    try:
        while True:
            order, fds = _fork_on_demand(control)
            for stream, pipe in enumerate(fds[:2], 1):
                os.dup2(pipe, stream)
                os.close(pipe)
            if "job" in order:
                cell.start(order["job"], order["environment"], as_new.run)
            os.environ.update(order["variables"])
            if order["kind"] == "new":
                os.set_inheritable(fds[2], True)
                environments.execute(order["environment"], _NEW_INTERPRETER, str(fds[2]))
            control = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET, fileno=fds[2])
            control.send(json.dumps(_prepare(order)).encode())
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(70)


def _prepare(order: Order) -> List[str]:
    """Returns the top-level names that another environment must not hold otherwise."""
    if order["environment"]:
        environments.enter(order["environment"])
    # Imports make little garbage, and each collection of so many objects is slow.
    gc.disable()
    if order["kind"] == "step":
        names = sharing.load(order["imports"][0])
    else:
        for name in order["imports"]:
            importlib.import_module(name)
        names = sorted({name.partition(".")[0] for name in sys.modules})
    if threading.active_count() > 1:
        raise RuntimeError("the import started a thread, which a fork would lose")
    freezing.freeze()
    sys.stdout.flush()
    sys.stderr.flush()
    return names


def _fork_on_demand(control: socket.socket) -> Tuple[Order, List[int]]:
    """Serve orders until the socket closes. Returns only in a child.

    An order comes with a pipe, to which we write the child's id and later its wait status."""
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake)
    on_child = signal.signal(signal.SIGCHLD, lambda *_: None)
    reports: Dict[int, int] = {}
    while True:
        ready, _, _ = select.select([control.fileno(), woken], [], [])
        if woken in ready:
            os.read(woken, 4096)
            _report_endings(reports)
        if control.fileno() not in ready:
            continue
        message, extras, _, _ = control.recvmsg(_MESSAGE_LIMIT, socket.CMSG_SPACE(16), socket.MSG_CMSG_CLOEXEC)
        if not message:
            os._exit(0)
        report, *fds = array.array("i", extras[0][2])
        pid = os.fork()
        if pid == 0:
            processes.die_with_parent()
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, on_child or signal.SIG_DFL)
            control.close()
            for fd in (woken, wake, report, *reports.values()):
                os.close(fd)
            return json.loads(message.decode()), fds
        for fd in fds:
            os.close(fd)
        reports[pid] = report
        _tell(report, pid)


def _report_endings(reports: Dict[int, int]) -> None:
    for pid in list(reports):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            _tell(reports[pid], status)
            os.close(reports.pop(pid))


def _tell(report: int, number: int) -> None:
    try:
        os.write(report, b"%10d" % number)
    except BrokenPipeError:
        return
