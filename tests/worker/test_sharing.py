"""A script that takes over imports from a zygote gets what a new interpreter gets."""

import re

import pytest
from toy import Index, Project, toy_wheels, wheel

PARTS = "".join(f"import heavy.part{number}\n" for number in range(25))
HEAVY = {
    "heavy/__init__.py": f"""{PARTS}
import os, random, string
PID, MODE, DIGITS, rng = os.getpid(), os.environ.get("HEAVY_MODE"), string.digits, random.Random()
print("hello from heavy")
try:
    import plugin
except ImportError:
    plugin = None
""",
    **{f"heavy/part{number}.py": "" for number in range(25)},
    "heavy/extra/__init__.py": "".join(f"import heavy.extra.part{number}\n" for number in range(25)),
    **{f"heavy/extra/part{number}.py": "" for number in range(25)},
}
REST = """
def lazy():
    import heavy.extra
def local():
    class Local:
        def __del__(self):
            raise ValueError("in a local class")
    return Local()
class Leaky:
    def __del__(self):
        raise ValueError("in a finalizer")
"""
# The first releases teach the worker what to share, and the later ones differ from them.
RELEASES = {
    "1": "import heavy, heavy.extra",
    "2": "import heavy, heavy.extra",
    "3": "import heavy, heavy.extra",
    "4": "import heavy",
    "5": "import os; os.environ['HEAVY_MODE'] = 'late'; import heavy",
    "6": "import sys; WAS_THERE = 'heavy' in sys.modules; import heavy; assert not WAS_THERE",
    "7": "import heavy; import a_missing_module",
    "8": "",
    "9": "import heavy, heavy.extra",
}
SCRIPTS = {
    "looks_at_modules": "import sys, user\nprint(*sorted(sys.modules))\nassert False",
    "forgets_a_submodule": "import user\nimport heavy\nheavy.extra",
    "forgets_one_that_comes_later": "import user\nimport heavy\nprint(hasattr(heavy, 'extra'))\nuser.lazy()",
    "reads_the_mode": "import user\nimport heavy\nassert heavy.MODE is None",
    "sets_a_variable": "import os\nos.environ['HEAVY_MODE'] = 'own'\nimport user, heavy\nprint(heavy.MODE)",
    "patches_first": "import string\nstring.digits = 'none'\nimport user, heavy\nprint(heavy.DIGITS)",
    "has_a_module_beside_it": "import user, heavy\nimport plugin as own\nassert heavy.plugin is own",
    "leaves_a_finalizer": "import user, heavy\nkept = [user.Leaky()]",
    "leaves_one_of_a_local_class": "import user, heavy\nkept = [user.local()]",
    "leaves_a_cycle": "import user, heavy\nkept = user.Leaky()\nkept.itself = kept\ndel kept",
    "collects": "import gc, user, heavy\nclass A: pass\na = A(); a.a = a; del a\nprint(gc.collect() > 0)",
    "prints_from_c": "import user, heavy, ctypes\nctypes.CDLL(None).printf(b'from C')\nassert False",
    "exits": "import user, heavy\nimport atexit\natexit.register(print, 'last')\nraise SystemExit(3)",
    "forks": "import os, user, heavy\nif os.fork():\n    assert os.wait()[1] == 0",
    "crashes": "import user, heavy, ctypes\nctypes.string_at(0)",
    "asks_for_its_version": "import user, heavy\nimport glob, sys\nprint(len(glob.glob(sys.prefix + '/lib/*/*/user-*')))",
}
# Addresses; and lines of source, which an ending interpreter may or may not still be able to read.
INCIDENTAL = re.compile(r"(?m)0x[0-9a-f]+|^    raise .*\n")
IS_FORKED = "import os, user, heavy\nprint('forked' if heavy.PID != os.getpid() else 'new')\n"


# A package with compiled code, which knows whether other such code was loaded before it.
NATIVE = """{parts}
import importlib.util, os, shutil, sys, tempfile, _csv as own
path = shutil.copy(own.__file__, tempfile.mkdtemp())
sys.modules[__name__ + ".compiled"] = importlib.util.module_from_spec(importlib.util.spec_from_file_location("_csv", path))
WAS_FIRST = not hasattr(os, "loaded")
os.loaded = True
"""
STARTS_A_THREAD = """
import threading, time
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
"""


def native(name, count, ending=""):
    files = {f"{name}/part{number}.py": "" for number in range(count)}
    parts = "".join(f"import {name}.part{number}\n" for number in range(count))
    return (*wheel(name, "1", files | {f"{name}/__init__.py": NATIVE.format(parts=parts) + ending}), "2018-01-01")


@pytest.fixture(scope="module")
def served():
    users = [
        (*wheel("user", version, {"user.py": code + REST}, ["heavy"]), f"2018-02-0{version}")
        for version, code in RELEASES.items()
    ]
    compiled = [native("one", 25), native("other", 25), native("light", 0), native("busy", 25, STARTS_A_THREAD)]
    heavy = [
        (*wheel("heavy", one, HEAVY | {"heavy/number.py": f"N = {one}"}), f"2018-0{2 * int(one) - 1}-01")
        for one in "12"
    ]
    later = [(*wheel("later", one, {"later.py": f"N = {one}"}, ["heavy"]), f"2018-0{2 * int(one)}-01") for one in "12"]
    with Index([*toy_wheels(), *heavy, *later, *users, *compiled]) as index:
        yield index


@pytest.fixture
def project(tmp_path, env, served):
    return Project(tmp_path / "project", env | {"UV_DEFAULT_INDEX": served.url}, {})


def answered(project, *flags):
    answer = project.json("try", "bug.py", "--across=user", *flags)[1]
    return [
        (cell["id"], cell["verdict"], cell["detail"], INCIDENTAL.sub("", cell["output"])) for cell in answer["cells"]
    ], answer["printed"]


@pytest.mark.parametrize("python", ["3.6", "3.12"])
@pytest.mark.parametrize("name", SCRIPTS)
def test_no_script_can_tell(project, name, python):
    project.write("bug.py", SCRIPTS[name])
    project.write("plugin.py" if name == "has_a_module_beside_it" else "other.py", "")
    assert answered(project, f"--python={python}") == answered(project, f"--python={python}", "--fresh")


@pytest.mark.parametrize("first", ["other", "light"])
def test_native_code_is_loaded_in_the_scripts_own_order(project, first):
    def verdicts(imports):
        project.write("bug.py", f"import {imports}\nassert one.WAS_FIRST\n")
        return {verdict for _, verdict, _, _ in answered(project, "--with=one", f"--with={first}")[0]}

    assert (verdicts(f"one, {first}"), verdicts(f"{first}, one")) == ({"pass"}, {"bug"})


def test_no_run_is_wasted_on_native_code_that_follows_an_import_with_a_thread(project):
    log = project.write("log", "")
    project.write("mine.py", "import heavy, busy, other, json.tool")
    project.write(
        "bug.py", f"import user, mine, heavy, os\nprint(heavy.PID != os.getpid(), file=open({str(log)!r}, 'a'))"
    )
    # The first command may go by what another script imported.
    for _ in range(2):
        log.write_text("")
        project.json("try", "bug.py", "--across=user!=4,!=5,!=6,!=7,!=8", "--with=busy", "--with=other")
    assert len(forked := log.read_text().split()) == 4 and "True" in forked


@pytest.mark.parametrize(("cause", "culprit", "way"), [("later", "later", "forked"), ("heavy.number", "heavy", "new")])
@pytest.mark.parametrize("command", ["try", "bisect"])
def test_a_package_that_differs_is_shared_only_once_the_library_is_blamed(project, command, cause, culprit, way):
    log = project.write("log", "")
    logs = f"print('forked' if heavy.PID != os.getpid() else 'new', file=open({str(log)!r}, 'a'))"
    project.write("bug.py", f"import heavy.number, later, os\n{logs}\nassert {cause}.N == 2\n")
    answer = project.json(command, "bug.py", "--across=later")[1]
    assert ([one["package"] for one in answer["culprits"]], set(log.read_text().split()[-8:])) == ([culprit], {way})


@pytest.mark.parametrize(
    ("file", "is_shared"), [("heavy/events.log", True), ("plugin/events.log", False), ("heavy/own.py", False)]
)
def test_a_folder_of_logs_stops_sharing_only_if_it_would_be_imported(project, file, is_shared):
    project.write(file, "")
    project.write("bug.py", IS_FORKED + "assert False")
    outputs = [output for _, verdict, _, output in answered(project)[0] if verdict == "bug"]
    assert any("forked" in output for output in outputs) == is_shared


def test_imports_are_shared_unless_that_is_turned_off(project):
    project.write("bug.py", IS_FORKED + "assert False")

    def ways(*flags):
        return {output.split()[-1] for _, verdict, _, output in answered(project, *flags)[0] if verdict == "bug"}

    assert (ways(), ways("--fresh")) == ({"forked", "new"}, {"new"})


@pytest.mark.parametrize(
    ("coin", "ways"),
    [
        ("__import__('random').random() < 0.5", {"forked"}),
        ("heavy.rng.random() < 0.5", {"new"}),
        ("__import__('random').random() < len({'heads', 'tails'}) / 4", {"forked"}),
        ("list({'heads', 'tails'})[0] == 'heads'", {"new"}),
    ],
)
def test_repeats_are_independent(project, repo, coin, ways):
    log = project.write("log", "")
    project.write("bug.py", f"import toylib, heavy\nimport os\nside = {coin}\n")
    with (project.folder / "bug.py").open("a") as script:
        script.write(f"print(side, 'forked' if heavy.PID != os.getpid() else 'new', file=open({str(log)!r}, 'a'))\n")
        script.write("assert toylib.FIXED\n")
    base = repo.commit("FIXED = False\n")
    repo.commit("FIXED = True\n")
    flags = [f"--source={repo.folder}", f"--base={base}", "--with=heavy", "--repeat=16"]
    assert project.json("check", "bug.py", *flags)[1]["outcome"] == "closes"
    sides, seen = zip(*(line.split() for line in log.read_text().splitlines()[-24:]), strict=True)
    assert (set(sides), set(seen)) == ({"True", "False"}, ways)
