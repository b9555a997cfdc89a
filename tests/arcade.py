"""A made-up library with dependencies that move on, extras, and packages that have to be built."""

from toy import sdist, wheel

SETUP = "from setuptools import Extension, setup\n{before}\nsetup(name={name!r}, version='1.0', {more})\n"
C_MODULE = """
#include <Python.h>
static PyObject *sign(PyObject *self, PyObject *none) { return PyLong_FromLong(%d); }
static PyMethodDef methods[] = {{"sign", sign, METH_NOARGS, ""}, {NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "native", "", -1, methods};
PyMODINIT_FUNC PyInit_native(void) { return PyModule_Create(&module); }
"""
ARCADE = """
import engine

def play():
    return engine.step()

def draw():
    try:
        import canvas
    except ImportError:
        raise RuntimeError("drawing is optional") from None
    import ink
    return canvas.VERSION

def record():
    import film
"""
EXTRAS = ["paint-kit<2; extra == 'draw'", "ink; extra == 'draw'", "ink; extra == 'all'", "paint-kit; extra == 'all'"]
EXTRAS += [f"absent{number}; extra == 'all'" for number in range(4)]


def simple(name, version, date, requires=(), module=None, code="", **options):
    contents = {f"{module or name}.py": f"VERSION = {version!r}\n{code}"}
    return *wheel(name, version, contents, requires, **options), date


def spy(marker):
    """Set-up code that tells where it ran, and what it could see."""
    return (
        "import os, socket\nseen = dict(os.environ), os.getuid(), [name for _, name in socket.if_nameindex()]\n"
        f"open('spy.py', 'w').write('SEEN = %r' % (seen,))\ntry: open({str(marker)!r}, 'w')\nexcept OSError: pass"
    )


def arcade_files(marker="/nonexistent/marker"):
    for version, date in (("1.0", "2018-01-01"), ("2.0", "2018-06-01"), ("3.0", "2026-01-01")):
        code = "def step():\n    return 1\n" if version != "3.0" else ""
        python = "Requires-Python: >=3.12\n" if version == "3.0" else ""
        yield simple("engine", version, date, ["film; extra == 'video'"], code=code, metadata=python)
    for version, date in (("1.0", "2018-02-01"), ("1.1", "2018-03-01"), ("2.0", "2018-07-01")):
        yield *wheel("arcade", version, {"arcade/__init__.py": ARCADE}, ["engine>=1.", *EXTRAS]), date
    yield simple("paint-kit", "1.0", "2017-01-01", module="canvas")
    yield simple("paint-kit", "2.0", "2017-02-01", module="canvas")
    for name in ("ink", "film", "tpyo", "dataclasses"):
        yield simple(name, "1.0", "2017-01-01")
    yield simple("hasty", "1.0", "2018-02-01", ["engine", "late"])
    yield simple("late", "1.0", "2018-09-01")
    yield simple("lonely", "1.0", "2018-01-01", ["engine>9"])
    tools = {"tools.py": "def main():\n    print('from the script')\n", "tools.pth": "import sys; sys.from_pth = 1\n"}
    tools |= {"tools-1.0.data/data/share/tools.txt": "data", "tools-1.0.data/scripts/plain": "#!python\nimport tools\n"}
    yield *wheel("tools", "1.0", tools, entry_points="[console_scripts]\ntool = tools:main\n"), "2018-01-01"
    setup = SETUP.format(name="spy", before=spy(marker), more="py_modules=['spy'], install_requires=['ink']")
    yield *sdist("spy", "1.0", {"setup.py": setup}), "2017-01-01"
    setup = SETUP.format(name="native", before="", more="ext_modules=[Extension('native', ['native.c'])]")
    yield *sdist("native", "1.0", {"setup.py": setup, "native.c": C_MODULE % 1}), "2017-01-01"
    yield simple("needy", "1.0", "2018-01-01", ["spy", "native"], code="import ink, native, spy\n")
    yield *sdist("rotten", "1.0", {"setup.py": "raise SystemExit('it has rotted')"}), "2017-01-01"
