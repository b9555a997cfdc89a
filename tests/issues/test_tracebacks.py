"""Reading a pasted report: every way of pasting one traceback must give the same frames and exception."""

import json
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repro.catalogue.cases import Catalogue
from repro.issues.frame_match import fits
from repro.issues.paste import lines_of
from repro.issues.places import Packages, Place
from repro.issues.tracebacks import PastedFrame, parse

SOURCE = """\
class Oven:
    def __init__(self, **dials):
        self._heat(
            1, **dials)

    def _heat(self, *steps):
        print "from before Python 3"
        raise ValueError("too hot: %d" % 300)
""".splitlines()
FILE = "/srv/lib/python3.6/site-packages/tinylib/__init__.py"
PLAIN = f"""\
Traceback (most recent call last):
  File "bake.py", line 3, in <module>
    Oven()
  File "{FILE}", line 4, in __init__
    1, **dials)
  File "{FILE}", line 8, in _heat
    raise ValueError("too hot: %d" % 300)
ValueError: too hot: 300
"""
OLD_IPYTHON = f"""\
---------------------------------------------------------------------------
ValueError                                Traceback (most recent call last)
<ipython-input-2-0a1b> in <module>()
----> 1 Oven()

{FILE} in __init__(self, **dials)
      3         self._heat(
----> 4             1, **dials)
      5

{FILE} in _heat(self, *steps)
      6     # KeyError: Originally defined at
----> 8         raise ValueError("too hot: %d" % 300)

ValueError: too hot: 300
"""
NEW_IPYTHON = f"""\
ValueError                                Traceback (most recent call last)
Cell In[2], line 1
----> 1 Oven()

File {FILE}:4, in Oven.__init__(self, **dials)
      3         self._heat(
----> 4             1, **dials)

File {FILE}:8, in Oven._heat(self, *steps)
----> 8         raise ValueError("too hot: %d" % 300)

ValueError: too hot: 300
"""
PYTEST = f"""\
test_bake.py:3: in test_bake
    Oven()
{FILE}:4: in __init__
    1, **dials)
{FILE}:8: in _heat
    raise ValueError("too hot: %d" % 300)
E   ValueError: too hot: 300
"""


def prefixed(prefix, text=PLAIN):
    return "".join(prefix.format(7**number) + line for number, line in enumerate(text.splitlines(keepends=True)))


def rendered(text):
    return re.sub(r"__|\*\*|<module>", "", text)


PASTES = {
    "plain": PLAIN,
    "fenced": f"It broke, see bake.py in main()\n\n```python\n{PLAIN}```\nThanks",
    "backticks": f"`{PLAIN.strip()}`",
    "quoted": prefixed("> > "),
    "quoted notebook": prefixed("> ", OLD_IPYTHON),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "double spaced": PLAIN.replace("\n", "\n\n"),
    "windows": PLAIN.replace(FILE, r"C:\Users\A B\env\Lib\site-packages\tinylib\__init__.py"),
    "log prefix": prefixed("2020-01-02 10:00:{} ERROR [worker] "),
    "rank prefix": prefixed("[1,0]<stderr>:"),
    "json log": json.dumps({"level": "error", "trace": PLAIN}),
    "colours": re.sub(r"(File|line \d+|ValueError|--> \d)", "\x1b[0;31m\\1\x1b[0m", OLD_IPYTHON),
    "colours without escape": PLAIN.replace("line", "[1;32mline[0m"),
    "smart quotes": PLAIN.replace('File "', "File \u201c").replace('",', "\u201d,").replace("  ", "\u00a0 "),
    "entities": PLAIN.replace('"', "&quot;").replace("<", "&lt;").replace(">", "&gt;"),
    "carets": PLAIN.replace("dials)\n", "dials)\n    ^^^^^^^^^\n"),
    "rendered": "\n".join(line.strip() for line in rendered(PLAIN).splitlines()),
    "flattened": " ".join(PLAIN.split()),
    "flattened and rendered": "I get " + " ".join(rendered(PLAIN).split()),
    "old ipython": OLD_IPYTHON,
    "flattened ipython": " ".join(OLD_IPYTHON.replace("KeyError: Originally defined at", "").split()),
    "new ipython": NEW_IPYTHON,
    "flattened new ipython": " ".join(NEW_IPYTHON.split()),
    "colab": OLD_IPYTHON.replace(FILE, f"[{FILE}](https://localhost:8080/#)").replace("()\n\n", "()\n\n1 frames\n"),
    "pytest": PYTEST,
}


PACKAGES = Packages(SimpleNamespace(subjects=["tinylib", "engine"], package_of=lambda module: None))


def read(text):
    return parse(lines_of(text), Catalogue().matrix.message_appendix)


@pytest.mark.parametrize("name", PASTES)
def test_every_way_of_pasting_gives_the_same_traceback(name):
    [failure] = read(PASTES[name]).failures
    assert (failure.type, failure.message.splitlines()[0]) == ("ValueError", "too hot: 300")
    packages = PACKAGES
    ours = [frame for frame in failure.frames if packages.place_of(frame.path).file == "tinylib/__init__.py"]
    assert [frame.line for frame in ours] == [4, 8]
    assert all(frame.source and fits(frame, SOURCE) for frame in ours)
    assert not any(fits(frame, ["", *SOURCE]) for frame in ours)


def test_a_chain_is_one_traceback_and_a_later_one_is_another():
    chained = PLAIN + "\nDuring handling of the above exception, another exception occurred:\n\n"
    report = read(chained + PLAIN.replace("ValueError: too", "tinylib.errors.Burnt: too") + "Me too:\n" + PLAIN)
    assert [len(frames) for frames in report.tracebacks] == [6, 3]
    assert [(failure.type, len(failure.frames)) for failure in report.failures[:2]] == [("ValueError", 3), ("Burnt", 3)]


def test_no_exception_passes_through_a_stack_that_a_message_quotes():
    report = read(f'{PLAIN}\nCaused by op x, defined at:\n  File "old.py", line 1, in f\n    g()\nValueError: again\n')
    assert [(failure.message, len(failure.frames)) for failure in report.failures] == [
        ("too hot: 300", 3),
        ("again", 0),
    ]
    assert [len(frames) for frames in report.tracebacks] == [4]


def test_a_sentence_about_a_file_is_not_a_traceback():
    [failure] = read("It is from oven.py in heat()\nValueError: too hot").failures
    assert failure.frames == ()


@pytest.mark.parametrize(
    ("path", "place"),
    [
        ("/envs/tinylib/lib/python3.6/site-packages/engine/a.py", Place("engine/a.py", "engine", True)),
        ("/usr/lib/python3/dist-packages/engine_core/a.py", Place("engine_core/a.py", "engine", True)),
        ("/x/site-packages/tinylib-1.0-py3.6.egg/tinylib/a.py", Place("tinylib/a.py", "tinylib", True)),
        (r"C:\x\site-packages\tinylib_init_.py", Place("tinylib/__init__.py", "tinylib", True)),
        ("~/tinylib-master/tinylib/a.py", Place("tinylib/a.py", "tinylib", True)),
        ("/home/me/tinylib/train.py", Place("tinylib/train.py", "tinylib", False)),
        (
            "/x/site-packages/other_tinylib/tinylib/a.py",
            Place("other_tinylib/tinylib/a.py", "other-tinylib", True, True),
        ),
        ("/envs/tinylib/lib/python3.6/threading.py", Place("threading.py")),
        (r"C:\envs\tinylib\lib\runpy.py", Place("runpy.py")),
    ],
)
def test_a_path_gives_its_package(path, place):
    assert PACKAGES.place_of(path) == place


@pytest.mark.parametrize(
    ("line", "function", "source", "expected"),
    [
        (4, "__init__", "1, **dials)", True),
        (4, "_heat", "1, **dials)", False),
        (8, "__init__", "", False),
        (8, "_heat", "", True),
        (5, "__init__", "", False),
        (4, "__init__", "2, **dials)", False),
        (3, "__init__", "self._heat", False),
        (99, "_heat", "", False),
    ],
)
def test_line_function_and_source_must_all_fit(line, function, source, expected):
    assert fits(PastedFrame(FILE, line, function, source), SOURCE) is expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(re.split(r"(\s)", PLAIN + OLD_IPYTHON + NEW_IPYTHON)) | st.text(max_size=3)))
def test_noise_before_a_traceback_does_not_hide_it(pieces):
    last = read("".join(pieces) + "\n" + PLAIN).failures[-1]
    assert (last.message, [frame.line for frame in last.frames]) == ("too hot: 300", [3, 4, 8])
