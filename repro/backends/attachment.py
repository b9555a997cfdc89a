"""A connection to the streams of a container or of a command in one, over a Unix socket, TLS, ssh or a named pipe."""

import os
import socket
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
lazy import termios
lazy import tty

ERRORS = 2


class Attachment:
    def __init__(self, opened: Any) -> None:
        """`opened` is what the SDK returns. For a plain socket, that is a read-only wrapper."""
        self._opened, self._socket = opened, getattr(opened, "_sock", opened)
        self._socket.settimeout(None)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def frames(self) -> Iterator[tuple[int, bytes]]:
        """Each with the number of its stream. The SDK's reader polls first, and so misses what TLS has buffered."""
        with suppress(OSError, ValueError, EOFError):
            while True:
                stream, size = struct.unpack(">BxxxL", self._read(8))
                yield stream, self._read(size)

    def close(self) -> None:
        with suppress(OSError):
            # Closing the socket under its response makes newer Pythons complain at exit.
            getattr(self._opened, "_response", self._opened).close()

    def relay(self, has_terminal: bool) -> None:
        """Joins it to our own input and output, until the other side ends."""
        threading.Thread(target=self._relay_input, daemon=True).start()
        # With a terminal there is one stream, and no frames. Over ssh a read waits for all that it asks for.
        size = 1 if hasattr(self._socket, "proc") else 2**16
        pieces = ((1, piece) for piece in iter(lambda: self._socket.recv(size), b"")) if has_terminal else self.frames()
        with _raw_terminal(has_terminal):
            for stream, piece in pieces:
                target = sys.stderr if stream == ERRORS else sys.stdout
                target.buffer.write(piece)
                target.buffer.flush()

    def _relay_input(self) -> None:
        with suppress(OSError, ValueError):
            while piece := os.read(0, 2**16):
                self.send(piece)
            if hasattr(self._socket, "proc"):
                self._socket.proc.stdin.close()
            else:
                # The method of a TLS socket would also end its decrypting.
                socket.socket.shutdown(self._socket, socket.SHUT_WR)

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (piece := self._socket.recv(size - len(data))):
                raise EOFError
            data += piece
        return bytes(data)


def has_a_terminal() -> bool:
    return sys.platform != "win32" and sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def _raw_terminal(is_wanted: bool) -> Iterator[None]:
    if sys.platform == "win32" or not is_wanted:
        yield
        return

    before = termios.tcgetattr(0)
    # What was typed ahead stays.
    tty.setraw(0, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, before)
