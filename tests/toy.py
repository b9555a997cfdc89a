"""A made-up library with planted bugs, an index that serves it, and projects that test it."""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import textwrap
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

import psutil

from repro.catalogue.matrix import BUILT_IN
from repro.packages.index import index_url

REPRO = Path(sys.executable).with_name("repro")
REAL_INDEX = index_url()
# Docker images and builds need the real ones.
REAL_PACKAGES = {"py-rattler", "setuptools", "setuptools-scm", "vcs-versioning", "wheel", "packaging", "flit-core"}
REAL_PACKAGES |= {"tomli", "typing-extensions", "pytest", "pluggy", "iniconfig", "pygments", "py", "six", "attrs"}
REAL_PACKAGES |= {"exceptiongroup", "funcsigs", "colorama"}
VERSIONS = [f"1.{minor}" for minor in range(16)]
BUGGY = VERSIONS[3:11]
UNIMPORTABLE = "1.8"
PLANTED = '        if self.rounds:\n            raise ValueError("already trained")\n'
LIBRARY = """\
class Model:
    def __init__(self):
        self.rounds = 0

    def train(self, kind):
{planted}        self.rounds += 1


def add(one, other):
    return one + other


FORMAT = {format}
"""
FAULTS = """\
import ctypes, os, threading, time

STATE = []

def fail(kind=ValueError):
    raise kind("planted")

def fail_in_thread(delay=0, daemon=False):
    threading.Thread(target=lambda: (time.sleep(delay), fail()), daemon=daemon).start()

def hang():
    time.sleep(600)

def segfault():
    ctypes.string_at(0)

def leave():
    os._exit(0)
"""
MATRIX = """\
schema = 1

[stacks]
old = {{ python = "3.6" }}
new = {{ python = "3.12" }}

[subjects.toylib]
stacks = ["old", "new"]
releases = {releases}
"""
TRAIN_TWICE = '''\
"""A model cannot be trained twice."""
from repro import Raises, case, trigger

@case("toy/toylib#1", needs="toylib>=1.1", params={"kind": ["fast", "slow"]}, workaround="Use a new model",
      symptom=Raises("ValueError", "already trained", inside="toylib:train"))
def test_train_twice(kind, control):
    import toylib
    model = toylib.Model()
    if not control:
        model.train(kind)
    before = model.rounds
    with trigger():
        model.train(kind)
    assert model.rounds == before + 1
'''
SCRIPT = "import toylib\nmodel = toylib.Model()\nmodel.train('fast')\nmodel.train('fast')\nassert model.rounds == 2\n"


def library(planted=PLANTED, file_format=1):
    return LIBRARY.format(planted=planted, format=file_format)


def case(body, symptom='Raises("ValueError", "planted", inside="toylib.faults:fail")', extra="", arguments=""):
    header = "import os, random, subprocess, sys, time\nfrom repro import *\n\n"
    header += f'@case("toy/toylib#2", needs="toylib", symptom={symptom}, {extra})\ndef test_it({arguments}):\n'
    return header + textwrap.indent("from toylib import faults\n" + textwrap.dedent(body).strip() + "\n", "    ")


def wheel(name, version, contents, requires=(), metadata="", entry_points=""):
    extras = {extra for need in requires for extra in re.findall(r"extra == '(.+?)'", need)}
    fields = [f"Requires-Dist: {need}\n" for need in requires] + [f"Provides-Extra: {one}\n" for one in sorted(extras)]
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}{''.join(fields)}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "".join(f"{path},,\n" for path in contents),
        "entry_points.txt": entry_points,
    }
    packed, stem = io.BytesIO(), f"{name.replace('-', '_')}-{version}"
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in (contents | {f"{stem}.dist-info/{key}": info[key] for key in info}).items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


def sdist(name, version, contents):
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="w", mtime=0) as zipped, tarfile.open(fileobj=zipped, mode="w") as archive:
        for path, text in contents.items():
            info = tarfile.TarInfo(f"{name}-{version}/{path}")
            info.size = len(text.encode())
            archive.addfile(info, io.BytesIO(text.encode()))
    return f"{name}-{version}.tar.gz", packed.getvalue()


def toy_wheels():
    for number, version in enumerate(VERSIONS):
        code = library(PLANTED if version in BUGGY else "", file_format=1 + (number >= 2))
        code = "import a_missing_module\n" if version == UNIMPORTABLE else code
        contents = {"toylib/__init__.py": code, "toylib/faults.py": FAULTS}
        yield *wheel("toylib", version, contents), f"2018-01-{number + 1:02}"
    for version, date in (("1.0", "2017-06-01"), ("2.0", "2017-07-01")):
        yield *wheel("helper", version, {"helper.py": f"VERSION = {version!r}\n"}), date
        yield *wheel("stranger", version, {"stranger.py": "from helper import VERSION\n"}, [f"helper=={version}"]), date


class Index(ThreadingHTTPServer):
    """Serves (file name, content, date) triples. Set `fault` to "cut", "corrupt" or "stall" to spoil the downloads."""

    daemon_threads = True
    by_url: ClassVar = {}

    def __init__(self, files, yanked=(), form="json"):
        super().__init__(("127.0.0.1", 0), _Handler)
        files = list(files)
        self.files = {name: content for name, content, _ in files}
        self.dates = {name: date for name, _, date in files}
        self.yanked, self.form, self.fault = yanked, form, None
        self.down, self.sizes, self.requests = set(), {}, []
        self.stalled, self.released = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/simple/"
        self.by_url[self.url], self.locks = self, {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def page(self, project):
        """As JSON with dates; as "html" with the attribute that some mirrors add; or as "undated" HTML."""
        files = [
            {
                "filename": name,
                "url": f"/files/{name}",
                "hashes": {"sha256": hashlib.sha256(content).hexdigest()},
                "upload-time": f"{self.dates[name]}T12:00:00Z",
                "size": self.sizes.get(name, len(content)),
                "yanked": name in self.yanked,
            }
            for name, content in self.files.items()
            if re.match(rf"{project.replace('-', '[-_]')}-\d", name)
        ]
        if self.form == "json":
            return files and json.dumps({"meta": {"api-version": "1.1"}, "name": project, "files": files})
        time = 'data-upload-time="{upload-time}"' if self.form == "html" else ""
        link = '<a href="{url}#sha256={hashes[sha256]}" ' + time + ">{filename}</a>"
        return "\n".join(link.format_map(file) for file in files)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index, name = self.server, self.path.strip("/").rpartition("/")[2]
        index.requests.append(name)
        if name in REAL_PACKAGES or name in index.down:
            self.send_response(503 if name in index.down else 302)
            self.send_header("Location", f"{REAL_INDEX.rstrip('/')}/{name}/")
            self.end_headers()
            return
        body = index.files.get(name) or (index.page(name) or "").encode()
        fault = index.fault if name in index.files else None
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json" if index.form == "json" else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "stall":
            index.stalled.set()
            index.released.wait()
        elif self.command == "GET":
            self.wfile.write({"cut": body[:50], "corrupt": body[::-1]}.get(fault, body))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


class Project:
    """A user's folder with a catalogue in `compat/`."""

    def __init__(self, folder, env, cases=None, releases=("1.3",), matrix=MATRIX):
        self.folder, self.catalogue = folder, folder / "compat"
        self.scratch = folder / "tmp"
        self.scratch.mkdir(parents=True)
        self.env = env | {"REPRO_CATALOGUE": str(self.catalogue), "TMPDIR": str(self.scratch)}
        self.write("compat/matrix/matrix.toml", matrix.format(releases=json.dumps(list(releases))))
        (self.catalogue / "matrix/locks/stacks").mkdir(parents=True)
        for name, python in (("old", "3.6"), ("new", "3.12")) if matrix is MATRIX else ():
            shutil.copy(
                BUILT_IN / f"matrix/locks/stacks/py{python}.json", self.catalogue / f"matrix/locks/stacks/{name}.json"
            )
        for name, text in ({"train_twice": TRAIN_TWICE} if cases is None else cases).items():
            self.write(f"compat/cases/{name}.py", text)
        self._lock()

    def _lock(self):
        """Hundreds of tests start from the same few catalogues, so each is locked once."""
        index = Index.by_url.get(self.env["UV_DEFAULT_INDEX"])
        known, key = index.locks if index else {}, (*self._files().items(), *(index.files if index else ()))
        if key not in known:
            locked = self.repro("lock")
            assert locked.returncode == 0, locked.stderr
            known[key] = self._files()
        for name, content in known[key].items():
            self.write(name, content)

    def _files(self):
        paths = sorted(path for path in self.catalogue.rglob("*") if path.suffix in (".py", ".toml", ".json"))
        return {path.relative_to(self.folder): path.read_bytes() for path in paths}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def start(self, *command, env=None, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        arguments = {"cwd": self.folder, "env": self.env | (env or {}), "encoding": "utf-8", **pipes, **options}
        return subprocess.Popen(list(map(str, command)), **arguments)

    def run(self, *command, **options):
        return finish(self.start(*command, **options))

    def repro(self, *arguments, **options):
        return self.run(REPRO, *arguments, **options)

    def json(self, *arguments, **options):
        done = self.repro(arguments[0], "--json", *arguments[1:], **options)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    def pytest(self, *arguments, **options):
        return self.run(REPRO.with_name("pytest"), "compat", *arguments, **options)

    def results(self):
        return json.loads((self.folder / "results/results.json").read_text())

    def verdicts(self):
        return {cell["id"]: cell["verdict"] for cell in self.results()["cells"]}

    def processes(self):
        """Whatever was started for this project: each has its temporary folder in the environment."""
        found = psutil.process_iter(["environ", "status"])
        ours = (p for p in found if (p.info["environ"] or {}).get("TMPDIR", "").startswith(str(self.scratch)))
        return [process for process in ours if process.info["status"] != psutil.STATUS_ZOMBIE]


class Repo:
    """A real git repository of the library."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, date=None):
        identity = {
            f"GIT_{role}_{key}": "toy@example.invalid" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
        }
        env = os.environ | identity | {"GIT_CONFIG_GLOBAL": os.devnull}
        env |= {"GIT_COMMITTER_DATE": f"{date}T12:00:00Z"} if date else {}
        return subprocess.check_output(["git", *arguments], cwd=self.folder, env=env, text=True).rstrip("\n")

    def write(self, code=None, **others):
        for name, text in (({"toylib/__init__.py": code} if code else {}) | others).items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def commit(self, code=None, message="change", date=None, **others):
        self.write(code, **others)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, date=date)
        return self.git("rev-parse", "HEAD")

    def state(self):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.rglob("*") if path.is_file()}


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def eventually(condition):
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def assert_one_line(done, code, *words):
    lines = [
        line
        for line in done.stderr.splitlines()
        if line and not line.startswith(("repro: fetching", "repro: resolving", "repro: installing"))
    ]
    assert (done.returncode, len(lines)) == (code, 1), done.stderr + done.stdout
    assert all(word in lines[0] for word in words), lines[0]
