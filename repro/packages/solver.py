"""Version solving with uv, against an index of our own on loopback.

uv would run the `setup.py` of an sdist on this machine to learn what it needs, and it rejects some old metadata. So
it sees only what we offer it: for each release, a wheel that is never downloaded, and that wheel's requirements."""

import os
import re
import secrets
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Protocol

import msgspec
import uv

from repro.support import programs
from repro.support.errors import HarnessError, Unsuitable
from repro.support.text import one_line

_UV = uv.find_uv_bin()
_NO_SOLUTION = "No solution found when resolving dependencies"
_FILE = re.compile(r"([^-/]+)-([^/]+)-py3-none-any\.whl\.metadata")


class Offer(Protocol):
    def versions(self, name: str) -> Sequence[str]: ...

    def requirements(self, name: str, version: str) -> Sequence[str]: ...

    def needs_another_python(self, name: str, version: str) -> bool:
        """Not every index says so in its listing."""


def solve(
    requirements: Sequence[str],
    python: str,
    offer: Offer,
    preferred: Mapping[str, str],
    uv_cache: Path,
    prereleases: bool,
) -> dict[str, str]:
    """Name -> version for the requirements and all that they need."""
    with _Server(offer) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        # uv keeps the versions in its output file wherever it can.
        Path(folder, "pins.txt").write_text("".join(f"{name}=={pin}\n" for name, pin in preferred.items()))
        options = ["--no-config", "--no-header", "--no-annotate", "--no-python-downloads", "--no-build", "--quiet"]
        options += [f"--python={sys.executable}", f"--python-version={python}.99", "--color=never"]
        options += [
            "--python-platform=x86_64-manylinux_2_28",
            f"--cache-dir={uv_cache}",
            f"--default-index={server.url}",
        ]
        options += ["--prerelease=allow"] if prereleases else []
        kept = {key: value for key, value in os.environ.items() if not re.match(r"(?i)UV_|\w+_proxy$", key)}
        try:
            programs.run(
                [_UV, "pip", "compile", "-", f"--directory={folder}", "--output-file=pins.txt", *options],
                f"resolve packages for Python {python}",
                "Run again.",
                kept | {"NO_PROXY": "*", "UV_HTTP_TIMEOUT": "3600", "UV_HTTP_RETRIES": "0"},
                "\n".join(requirements),
            )
        except programs.ProgramFailed as failure:
            if server.failures:
                raise server.failures[0] from None
            if _NO_SOLUTION in failure.stderr:
                raise Unsuitable(_explanation(failure.stderr)) from None
            raise
        finally:
            server.shutdown()
        lines = Path(folder, "pins.txt").read_text().split()
    # uv may have gone round a package that it could not read, and that would be another resolution.
    for failure_of_index in server.failures:
        raise failure_of_index
    return dict(line.split("==") for line in lines if "==" in line)


def _explanation(stderr: str) -> str:
    text = one_line(re.sub(r"[^\x00-\x7f]|\bcause:", "", stderr.partition(_NO_SOLUTION)[2].partition("hint:")[0]))
    text = (
        text.lstrip(": ")
        .replace("in the package registry", "on the index")
        .replace("your requirements", "the requirements")
    )
    return text if len(text) < 500 else f"{text[:250]} ... {text[-250:]}"


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    daemon_threads = True

    def __init__(self, offer: Offer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.offer = offer
        self.failures: list[Exception] = []
        # Other users of this machine must not read a private index through us.
        self.secret = f"/{secrets.token_hex(16)}/"
        self.url = f"http://127.0.0.1:{self.server_port}{self.secret}"

    def handle_error(self, *_: object) -> None:
        """uv hangs up on requests that it no longer needs."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        try:
            body = self._body() if self.path.startswith(self.server.secret) else None
        except Exception as error:
            self.server.failures.append(HarnessError(str(error)) if isinstance(error, OSError) else error)
            self.send_error(500)
            return
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body or b"")

    def _body(self) -> bytes | None:
        name, _, file = self.path.removeprefix(self.server.secret).partition("/")
        if found := _FILE.fullmatch(file):
            version = found[2].replace("%21", "!").replace("%2B", "+")
            needs = [f"Requires-Dist: {need}\n" for need in self.server.offer.requirements(name, version)]
            needs += ["Requires-Python: >=4\n"] if self.server.offer.needs_another_python(name, version) else []
            return f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{''.join(needs)}".encode()
        wheels = [
            f"{name.replace('-', '_')}-{version}-py3-none-any.whl" for version in self.server.offer.versions(name)
        ]
        files = [{"filename": wheel, "url": wheel, "hashes": {}, "core-metadata": True} for wheel in wheels]
        return msgspec.json.encode({"meta": {"api-version": "1.0"}, "name": name, "files": files}) if files else None

    def log_message(self, *_: object) -> None:
        pass
