"""Makes the virtual environment that a cell sees, out of links to the stack and the layers.

A layer is one package, installed into a prefix of its own. Linking takes milliseconds, and gives what
pip would: one site-packages, `.pth` files, console scripts, and no trace of a replaced package."""

import csv
import glob
import os
import re
import shutil
import site
import sys
from typing import Any, Collection, Dict, List, NoReturn, Set

SITE = "lib/python{}.{}/site-packages".format(*sys.version_info[:2])
FOLDER = "environments"
"""In the worker's own folder. On a disk, making and removing their links takes as long as a short script."""
PLACEHOLDER = b"#!python"
_BUNDLE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_STACK_PREFIXES = list(dict.fromkeys([sys.base_prefix, sys.prefix]))
_STACK_SITES = [os.path.join(prefix, SITE) for prefix in _STACK_PREFIXES]
_METADATA = re.compile(r"([^-]+)(-.*)?\.(dist|egg)-info$")


def create(prefix: str, job: Dict[str, Any], copied: Collection[str] = ()) -> Dict[str, List[str]]:
    """`copied` names the entries of site-packages that are private copies, which the cell may write to.

    Returns where each top-level name comes from, and under "" all else that an import could notice."""
    layers, hides, is_script = job["layers"], job["hides"], bool(job["script"])
    sites = [os.path.join(layer, SITE) for layer in layers]
    hidden = modules_of(hides, _STACK_SITES + sites)
    entries = _entries(_STACK_SITES)
    for name, paths in _entries(sites).items():
        is_namespace = all(os.path.isdir(path) and not os.path.exists(path + "/__init__.py") for path in paths)
        entries[name] = entries.get(name, []) + paths if is_namespace else paths
    replaced = {_distribution(name) for name in _entries(sites)} - {""}
    for name, paths in list(entries.items()):
        is_stale = _distribution(name) in replaced and os.path.dirname(paths[-1]) in _STACK_SITES
        if is_stale or _distribution(name) in map(_normal, hides) or name.partition(".")[0] in hidden:
            del entries[name]
    _link(os.path.join(prefix, SITE), entries, copied)
    data = _entries(layers)
    for name in ("etc", "share"):
        data[name] = [os.path.join(stack, name) for stack in _STACK_PREFIXES] + data.get(name, [])
    _link(prefix, {name: paths for name, paths in data.items() if name not in ("bin", "lib")})
    _link(
        prefix + "/lib", {name: paths for name, paths in _entries(data.get("lib", [])).items() if "python" not in name}
    )
    _add_programs(prefix + "/bin", [sys.prefix + "/bin", *data.get("bin", [])])
    with open(prefix + "/pyvenv.cfg", "w") as settings:
        settings.write(f"home = {sys.base_prefix}/bin\ninclude-system-site-packages = false\n")
    if hidden or is_script or job["traces_reach"]:
        with open(os.path.join(prefix, SITE, "~repro.pth"), "w") as startup:
            call = f"import repro.worker.startup as s; s.run({hidden!a}, {is_script})"
            startup.write(f"import sys; {_BUNDLE!a} in sys.path or sys.path.append({_BUNDLE!a}); {call}\n")
    origins = {"": [*hidden, *sorted(map(str, job["variables"].items())), *_plugins(sites)]}
    for name, paths in sorted(entries.items()):
        origins.setdefault("" if name.endswith(".pth") else name.partition(".")[0], []).extend(paths)
    return origins


def _plugins(sites: List[str]) -> List[str]:
    """A library may load the entry points of others when it is imported."""
    found = []
    for folder in sites:
        for path in glob.glob(os.path.join(glob.escape(folder), "*-info", "entry_points.txt")):
            with open(path, encoding="latin-1") as listing:
                groups = re.split(r"(?m)^\[", listing.read())[1:]
            found += [group.strip() for group in groups if not group.startswith(("console_scripts", "gui_scripts"))]
    return sorted(found)


def execute(prefix: str, code: str, argument: str) -> NoReturn:
    """Become a new interpreter of the environment."""
    activate(prefix)
    python = prefix + "/bin/python"
    os.execv(python, [python, "-c", code, argument])


def enter(prefix: str) -> None:
    """Make this running interpreter the environment's."""
    activate(prefix)
    former = (*_STACK_SITES, os.path.join(sys.prefix, SITE))
    sys.prefix = sys.exec_prefix = prefix
    sys.executable = prefix + "/bin/python"
    sys.path[:] = [folder for folder in sys.path if not folder.startswith(former)]
    site.addsitedir(os.path.join(prefix, SITE))
    if "pkg_resources" in sys.modules:
        # It lists the installed packages when it is imported.
        sys.modules["pkg_resources"].working_set.__init__()


def activate(prefix: str) -> None:
    """Programs that this process starts are those of the environment."""
    folders = [
        folder for folder in os.environ["PATH"].split(":") if folder != os.environ.get("VIRTUAL_ENV", "?") + "/bin"
    ]
    os.environ.update(PATH=":".join([prefix + "/bin", *folders]), VIRTUAL_ENV=prefix)


def freeze(prefix: str) -> None:
    """For an environment that cells share."""
    for folder, _, _ in os.walk(prefix):
        os.chmod(folder, 0o555)


def modules_of(distributions: List[str], sites: List[str] = _STACK_SITES) -> List[str]:
    """The top-level modules of these distributions. A name that is none is taken for a module."""
    modules: Set[str] = {name.replace("-", "_") for name in distributions}
    wanted = {_normal(name) for name in distributions}
    for folder in sites if wanted else []:
        for record in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "RECORD")):
            if _distribution(os.path.basename(os.path.dirname(record))) in wanted:
                with open(record, encoding="utf-8") as lines:
                    modules.update(re.split(r"[/.]", row[0])[0] for row in csv.reader(lines) if row)
    return sorted(name for name in modules if name.isidentifier() and name != "__pycache__")


def _entries(folders: List[str]) -> Dict[str, List[str]]:
    found: Dict[str, List[str]] = {}
    for folder in filter(os.path.isdir, folders):
        for name in os.listdir(folder):
            found.setdefault(name, []).append(os.path.join(folder, name))
    return found


def _link(target: str, entries: Dict[str, List[str]], copied: Collection[str] = ()) -> None:
    """Folders of one name are merged. Of files, the last wins."""
    os.makedirs(target, exist_ok=True)
    for name, paths in entries.items():
        place = os.path.join(target, name)
        if name in copied and os.path.isdir(paths[-1]):
            inner = _entries(paths)
            _link(place, inner, inner)
        elif name in copied:
            shutil.copy2(paths[-1], place)
        elif len(paths) > 1 and os.path.isdir(paths[-1]):
            _link(place, _entries(paths))
        elif os.path.exists(paths[-1]):
            os.symlink(paths[-1], place)


def _add_programs(target: str, folders: List[str]) -> None:
    os.makedirs(target)
    for name in ("python", "python3", "python{}.{}".format(*sys.version_info[:2])):
        os.symlink(os.path.realpath(sys.executable), os.path.join(target, name))
    for name, paths in _entries(folders).items():
        place = os.path.join(target, name)
        if os.path.lexists(place) or not os.path.isfile(paths[-1]):
            continue
        with open(paths[-1], "rb") as program:
            if program.read(len(PLACEHOLDER)) != PLACEHOLDER:
                os.symlink(paths[-1], place)
                continue
            with open(os.open(place, os.O_WRONLY | os.O_CREAT, 0o755), "wb") as script:
                # The kernel splits a first line at spaces, so such a path is found through PATH.
                python = "/usr/bin/env python" if " " in target or len(target) > 110 else target + "/python"
                script.write(b"#!" + os.fsencode(python) + program.read())


def _distribution(entry: str) -> str:
    found = _METADATA.match(entry)
    return _normal(found.group(1)) if found else ""


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
