"""`repro triage` end to end, on two made-up packages that a loopback index serves."""

import ast
import hashlib
import io
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from repro.catalogue.cases import Catalogue
from repro.issues.paste import SIZE_LIMIT
from repro.planning import selection

ROOT = Path(__file__).parents[2]
OVEN = "def bake(dough):\n    return heat(dough)\n\n\ndef heat(dough):\n    return engine.run(dough)\n"
RUN = "def run(job):\n    raise ValueError(job)\n"
GENERATED = "# This file is machine generated.\ndef call():\n    pass\n"
PADDING = 2**20


def tinylib(blank_lines):
    helpers = {f"tinylib/{name}.py": f"def {name}():\n    bake()\n" for name in ("mix", "serve")}
    return {"tinylib/__init__.py": "", "tinylib/oven.py": "\n" * blank_lines + OVEN, **helpers}


def engine(folder, blank_lines):
    return {f"{folder}/run.py": "\n" * blank_lines + RUN, f"{folder}/gen_calls.py": GENERATED}


RELEASES = {
    "tinylib-1.0.0.tar.gz": tinylib(0),
    "tinylib-1.1.0-py3-none-any.whl": tinylib(1),
    "tinylib-1.2.0-py3-none-any.whl": tinylib(0),
    "tinylib-2.0.0-py3-none-any.whl": tinylib(2),
    "tinylib-2.0.1-py3-none-any.whl": tinylib(3),
    "tinylib-2.0.2-py3-none-any.whl": tinylib(2),
    "engine-1.0.0-cp36-cp36m-manylinux1_x86_64.whl": engine("engine-1.0.0.data/purelib/engine", 0),
    "engine-1.0.0-cp36-cp36m-win_amd64.whl": {},
    "engine-1.1.0-cp36-cp36m-win_amd64.whl": engine("engine", 5),
    "unlisted-3.0-py3-none-any.whl": engine("unlisted", 0),
    "unlisted-3.1-py3-none-any.whl": engine("unlisted", 0),
    "engine-1.0.1-cp36-cp36m-manylinux1_x86_64.whl": engine("engine", 0),
    "engine-1.0.2-cp36-cp36m-manylinux1_x86_64.whl": engine("engine", 0),
    "engine-1.1.0-cp36-cp36m-manylinux1_x86_64.whl": engine("engine", 1),
    "engine-2.0.0-cp36-cp36m-manylinux1_x86_64.whl": engine("engine_core", 0),
}
MATRIX = """
schema = 1
stacks = { new = { python = "3.6" }, old = { python = "3.6" } }
subjects.engine = { stacks = ["*"] }
subjects.tinylib = { stacks = ["*"], releases = ["1.0.0", "1.1.0", "1.2.0"] }
"""
CASES = {
    "burnt": """
@case("o/tinylib#1", needs="tinylib", workaround="Open the door",
      symptom=Raises("ValueError", r"the loaf \\w+ is burnt through", inside="tinylib.oven:bake"))
def test(control): pass
""",
    "no_tray": """
@case("o/tinylib#2", needs="tinylib",
      symptom=Raises("AttributeError", r"'NoneType' object has no attribute 'tray'", inside="tinylib.*:heat"))
def test(): pass
""",
    "old_syntax": """
@case("o/tinylib#3", needs="tinylib",
      symptom=Raises("SyntaxError", r"invalid syntax \\(oven\\.py, line \\d+\\)", inside="*.old_syntax:test"))
def test(): pass
""",
    **{
        f"jammed_{function}": f"""
@case(None, needs="tinylib", symptom=Raises("OSError", r"the door of the oven is jammed", inside="*:{function}"))
def test(): pass
"""
        for function in ("bake", "serve")
    },
    "cold_start": """
@case(None, needs="engine", distilled=True,
      symptom=Raises("RuntimeError", r"the burner \\w+ was never lit", inside="*.cold_start:work"))
def test():
    def work(): pass
    threading.Thread(target=work)
""",
    "no_fuel": """
@case(None, needs="engine", distilled=True,
      symptom=Raises("RuntimeError", r"the tank \\w+ has run dry", inside="*.no_fuel:refill"))
def test(): pass
""",
}
BURNT = "ValueError: the loaf rye is burnt through"


def packed(name, members):
    content = io.BytesIO()
    if name.endswith(".whl"):
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as wheel:
            for member, text in members.items():
                wheel.writestr(member, text)
            if name.startswith("engine"):
                wheel.writestr("engine/native.so", random.Random(0).randbytes(PADDING))
                # A directory that is longer than the first piece that is fetched.
                for number in range(1200):
                    wheel.writestr(f"engine/include/header_{number}.h", "")
    else:
        with tarfile.open(fileobj=content, mode="w:gz") as sdist:
            for member, text in members.items():
                info = tarfile.TarInfo(f"{name.removesuffix('.tar.gz')}/{member}")
                info.size = len(text)
                sdist.addfile(info, io.BytesIO(text.encode()))
    return content.getvalue()


FILES = {name: packed(name, members) for name, members in RELEASES.items()}


class Index(BaseHTTPRequestHandler):
    def do_GET(self):
        name, status, headers = self.path.strip("/").rpartition("/")[2], 200, {"Content-Type": "text/html"}
        if any(word in self.path for word in self.server.broken):
            status, body = 500, b""
        elif name in FILES:
            body = FILES[name]
            if self.server.ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))):
                status, headers = 206, {"Content-Range": f"bytes {wanted[1]}-{wanted[2]}/{len(body)}"}
                body = body[int(wanted[1]) : int(wanted[2]) + 1]
        else:
            body = "".join(
                f'<a href="/{file}#sha256={hashlib.sha256(content).hexdigest()}"{" data-yanked" * ("2.0.1" in file)}>{file}</a>'
                for file, content in FILES.items()
                if file.startswith(name)
            ).encode()
        self.server.sent.append(len(body))
        self.send_response(status)
        for header in {**headers, "Content-Length": len(body)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def index():
    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Index) as server:
        server.sent, server.broken, server.ranges = [], [], True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    root = tmp_path_factory.mktemp("catalogue")

    def write(name, content):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps({"schema": 1, **content}))

    def artifact(name, version):
        return {"name": name, "version": version, "file": f"{name}-{version}-py3-none-any.whl", "sha256": "0"}

    write("matrix/matrix.toml", MATRIX)
    for stack, version in {"new": "1.1.0", "old": "1.0.2"}.items():
        lock = {"inputs": ["python=3.6", ""], "conda": [], "pypi": [artifact("engine", version)]}
        write(f"matrix/locks/stacks/{stack}.json", lock)
    releases = [{"version": v, "date": "", "files": [artifact("tinylib", v)]} for v in ("1.0.0", "1.1.0", "1.2.0")]
    write(
        "matrix/locks/subjects/tinylib.json",
        {"pythons": ["3.6"], "releases": releases, "on_index": ["1.0.0", "1.1.0", "1.2.0"]},
    )
    for name, code in CASES.items():
        write(f"cases/{name}.py", f'"""The {name} bug."""\nimport threading\nfrom repro import Raises, case\n{code}')
    loaded = Catalogue(root)
    cells = {
        cell.id.removeprefix("burnt"): "pass" if cell.is_control or cell.environment.subject.id == "1.2.0" else "bug"
        for cell in selection.release_cells(selection.locked_planner(loaded.matrix), *loaded.find("burnt"))
    }
    write("matrix/record/burnt.json", {"cells": cells})
    return root


@pytest.fixture
def triage(index, catalogue, tmp_path):
    def run(report, *arguments, code=0):
        settings = {
            "UV_DEFAULT_INDEX": f"http://127.0.0.1:{index.server_port}/simple/",
            "NO_PROXY": "127.0.0.1",
            "REPRO_CACHE": str(tmp_path / "cache"),
            "PYTHONPATH": str(ROOT),
        }
        done = subprocess.run(
            [sys.executable, "-m", "repro", f"--catalogue={catalogue}", "triage", *(arguments or ("-", "--json"))],
            input=report if isinstance(report, bytes) else report.encode(),
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | settings,
        )
        assert done.returncode == code and b"Traceback" not in done.stderr, done.stderr.decode()
        return (done.stderr if code == 2 else done.stdout).decode() if arguments else json.loads(done.stdout)

    return run


def frame(file, line, function, source, root="/env/lib/python3.6/site-packages"):
    return f'  File "{root}/{file}", line {line}, in {function}\n    {source}\n'


def oven(shift=0, **where):
    return frame("tinylib/oven.py", 2 + shift, "bake", "return heat(dough)", **where) + frame(
        "tinylib/oven.py", 6 + shift, "heat", "return engine.run(dough)", **where
    )


def traceback(*frames, ending=BURNT):
    return f"Traceback (most recent call last):\n{''.join(frames)}{ending}\n"


ENGINE = frame("engine/run.py", 2, "run", "raise ValueError(job)")
REPORT = traceback(oven(), ENGINE)
VERSIONS = {"tinylib": ["1.0.0", "1.2.0"], "engine": ["1.0.0", "1.0.1", "1.0.2"]}


def test_it_gives_every_release_that_fits_without_downloading_a_wheel(triage, index):
    answer = triage(REPORT)
    assert (answer["versions"], answer["cases"], answer["new_case"]) == (VERSIONS, ["burnt"], None)
    assert sum(index.sent) < PADDING


def test_it_gives_the_fix_and_the_workaround_from_the_record(triage):
    text = triage(REPORT, "-")
    assert "affected: tinylib 1.0.0 to 1.1.0\n  fix: fixed in 1.2.0\n  workaround: Open the door" in text
    assert "engine: 1.0.0, 1.0.1, 1.0.2" in text


def test_it_says_when_the_record_has_nothing(triage):
    text = triage(traceback(oven(), ending="AttributeError: 'NoneType' object has no attribute 'tray'"), "-")
    assert "Known case: no_tray" in text and "the record has no cell" in text


def test_a_warm_cache_needs_no_index_and_a_damaged_one_is_mended(triage, index, tmp_path):
    triage(REPORT)
    index.sent.clear()
    assert triage(REPORT)["versions"] == VERSIONS and not index.sent
    for kept in (tmp_path / "cache").rglob("*.txt"):
        kept.write_text("\n" + kept.read_text())
    assert triage(REPORT)["versions"] == VERSIONS and index.sent


def test_with_no_index_it_still_names_the_case(triage, index):
    index.broken = ["/"]
    answer = triage(REPORT)
    assert (answer["versions"], answer["cases"], set(answer["unread"])) == ({}, ["burnt"], {"tinylib", "engine"})
    text = triage(REPORT, "-")
    assert "versions could not be read" in text and "checkout" not in text


def test_a_release_that_cannot_be_read_is_not_taken_for_a_checkout(triage, index):
    index.broken = ["tinylib-1.1.0"]
    answer = triage(traceback(oven(1)))
    assert answer["versions"] == {} and "tinylib-1.1.0" in answer["unread"]["tinylib"]


def test_small_wheels_are_read_from_an_index_that_ignores_ranges(triage, index):
    index.ranges = False
    assert triage(traceback(oven(1)))["versions"] == {"tinylib": ["1.1.0"]}


@pytest.mark.parametrize(
    ("frames", "versions"),
    [
        (oven(3), {"tinylib": ["2.0.1"]}),
        (oven(9), {"tinylib": []}),
        (oven(1) + frame("tinylib/tinylib/new.py", 1, "f", "g()", root="~"), {"tinylib": []}),
        (oven(1) + frame("tinylib/my_script.py", 1, "f", "g()", root="~"), {"tinylib": ["1.1.0"]}),
        (ENGINE.replace("engine/", "engine_core/"), {"engine": ["2.0.0"]}),
        (ENGINE + frame("engine/gen_calls.py", 77, "call", "other()"), {"engine": VERSIONS["engine"]}),
    ],
    ids=["one yanked patch release", "checkout", "unreleased file", "own script", "moved package", "generated file"],
)
def test_versions(triage, frames, versions):
    assert triage(traceback(frames, ending="KeyError: 1"))["versions"] == versions


def test_an_edited_file_leaves_the_nearest_releases(triage):
    unchanged = [frame(f"tinylib/{name}.py", 2, name, "bake()") for name in ("mix", "serve")]
    answer = triage(traceback(*unchanged, oven(9)))
    assert answer["versions"] == {"tinylib": []} and len(answer["nearest"]["tinylib"]) == 6


def test_a_windows_path_is_compared_with_the_windows_wheels_too(triage):
    pasted = frame("engine/run.py", 7, "run", "raise ValueError(job)", root="C:/env/Lib/site-packages")
    assert triage(traceback(pasted.replace("/", "\\"), ending="KeyError: 1"))["versions"] == {"engine": ["1.1.0"]}


def test_any_package_on_the_index_is_identified_and_a_stated_version_is_used(triage):
    report = traceback(ENGINE.replace("engine/", "unlisted/"), ending="KeyError: 1")
    assert triage(report)["versions"] == {"unlisted": ["3.0", "3.1"]}
    assert "--across=unlisted==3.1" in triage(f"{report}\nunlisted 3.1")["new_case"]["command"]
    assert triage("import unlisted\n\nIt prints 7.\n\nUnlisted     3.0")["versions"] == {"unlisted": ["3.0"]}


def test_two_reporters_may_have_different_releases(triage):
    answer = triage(traceback(oven(1)) + "\nSame here:\n" + traceback(oven(3)))
    assert (answer["versions"], answer["disagreeing"]) == ({"tinylib": ["1.1.0", "2.0.1"]}, ["tinylib"])


UNLIT, DRY = "RuntimeError: the burner left was never lit", "RuntimeError: the tank two has run dry"
JAMMED = "OSError: the door of the oven is jammed"
UNPARSED = '  File "/env/site-packages/tinylib/oven.py", line 1\n    def bake(dough):\n    ^\n'


@pytest.mark.parametrize(
    ("report", "cases", "code"),
    [
        (f"With tinylib I get `{BURNT}`", ["burnt"], 0),
        (f"With other-tinylib I get `{BURNT}`", [], 3),
        (f"With tinylib I get {JAMMED}", [], 3),
        (traceback(oven(), ending=JAMMED), ["jammed_bake"], 0),
        (traceback(UNPARSED, ending="SyntaxError: invalid syntax"), ["old_syntax"], 0),
        (traceback(UNPARSED.replace("tinylib", "other"), ending="SyntaxError: invalid syntax"), [], 3),
        (f"{BURNT}\n\n{traceback(ENGINE)}", [], 0),
        (traceback(ENGINE) + f"\nCaused by op x, defined at:\n{oven()}\n{BURNT}", [], 0),
        (traceback(oven().replace("tinylib", "other_tinylib")), [], 3),
        (traceback(oven(), ending=BURNT.replace("Value", "Key")), [], 0),
        ("tinylib says AttributeError: 'NoneType' object has no attribute 'tray'", [], 3),
        ("Exception in thread Thread-3:\n" + traceback(ENGINE, ending=UNLIT), ["cold_start"], 0),
        (traceback(ENGINE, ending=UNLIT), [], 0),
        (f"engine says {UNLIT}", [], 3),
        (traceback(frame("mine.py", 1, "refill", "run()"), ENGINE, ending=DRY), ["no_fuel"], 0),
        (traceback(frame("mine.py", 1, "drive", "run()"), ENGINE, ending=DRY), [], 0),
    ],
    ids=[
        *("message alone", "message without context", "message of two cases", "place decides between two cases"),
        *("syntax error", "syntax error elsewhere"),
        *("another place", "quoted stack", "another package", "another type", "common message"),
        *("thread", "no thread", "no thread, message alone", "distilled", "distilled, another function"),
    ],
)
def test_cases(triage, report, cases, code):
    assert triage(report, code=code)["cases"] == cases


@pytest.mark.parametrize(
    "message",
    [
        '"""); open("ran", "w") #\\',
        "'; touch ran; echo $(touch ran) {0}",
        "\x1b]0;x\x07##[error] @all\u202e",
        "x" * 999,
    ],
)
def test_a_new_report_gets_a_case_file_and_a_command_in_which_pasted_text_stays_text(triage, tmp_path, message):
    report = traceback(oven(), ENGINE, ending=f"OSError: at 0x7f {message}")
    new = triage(report)["new_case"]
    calls = [ast.unparse(node.func) for node in ast.walk(ast.parse(new["file"])) if isinstance(node, ast.Call)]
    assert sorted(calls) == ["NotImplementedError", "Raises", "case", "trigger"]
    namespace = {}
    exec(new["file"], namespace)
    symptom = namespace["test_new_report"].symptom
    assert (symptom.type, symptom.inside) == ("OSError", "tinylib.oven:heat")
    assert re.search(symptom.message, f"at 0x55 {message}") and not re.search(symptom.message, "something else")
    *words, match = shlex.split(new["command"])
    assert words == [
        "repro",
        "try",
        "bug.py",
        "--across=tinylib>=1.0.0,<=1.2.0,!=1.1.0",
        "--with=engine>=1.0.0,<=1.0.2",
        "--python=3.6",
    ]
    assert re.search(match.removeprefix("--match="), f"OSError: at 0x55 {message}")
    text = triage(report, "-")
    assert new["command"] in text and new["file"] in text and not re.search("\x1b|\u202e|##\\[", text)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_files_as_windows_saves_them(triage, tmp_path, encoding):
    (tmp_path / "report.txt").write_bytes(f"Désolé, tinylib\r\n{BURNT}\r\n".encode(encoding))
    assert "Known case: burnt" in triage("", "report.txt")


@pytest.mark.parametrize("report", [b"", b"It does not work.", bytes(range(256))])
def test_with_nothing_to_go_on_it_says_so(triage, index, report):
    assert "Nothing to go on" in triage(report, "-", code=3) and not index.sent


def test_wrong_usage_gets_one_line(triage):
    assert re.fullmatch(r"repro: Cannot read gone.txt: .*\n", triage("", "gone.txt", code=2))
    assert re.fullmatch(r"repro: .* limit of 4 MiB.*\n", triage("x" * (SIZE_LIMIT + 1), "-", code=2))
