"""What can be read of a project without running it: where its build settings are, its name and its Pythons."""

import configparser
import re
import tomllib
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from packaging.utils import canonicalize_name

from repro.packages.layout import is_library_name
from repro.support.errors import UsageError

SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py")


class Project(NamedTuple):
    root: str
    """The folder with the build settings: empty, or with a slash at its end."""
    name: str = ""
    requires_python: str = ""


def find_project(names: Collection[str], read: Callable[[str], str]) -> Project | None:
    """At the top, or else in the one folder below it that has a project. None if there is nothing to build."""
    if project := _project_in("", names, read):
        return project
    folders = {top for name in names if (top := name.partition("/")[0]) and name.partition("/")[2] in SETTINGS}
    inner = [
        found for top in sorted(folders) if is_library_name(top) and (found := _project_in(f"{top}/", names, read))
    ]
    inner = [project for project in inner if project.root == "python/"] or inner
    if len(inner) > 1:
        raise UsageError(f"The source holds several projects: {', '.join(one.root for one in inner)}. Name one folder.")
    return next(iter(inner), None)


def _project_in(root: str, names: Collection[str], read: Callable[[str], str]) -> Project | None:
    pyproject, setup_cfg, setup_py = (read(root + file) if root + file in names else "" for file in SETTINGS)
    try:
        tables = tomllib.loads(pyproject)
    except tomllib.TOMLDecodeError:
        # The build tells what is wrong with it.
        return Project(root)
    described = tables.get("project") or tables.get("tool", {}).get("poetry") or {}
    options = configparser.ConfigParser(interpolation=None)
    with suppress(configparser.Error):
        options.read_string(setup_cfg)
    if not (described or "build-system" in tables or re.search(r"\bsetup\s*\(", setup_py)):
        return None

    def stated(key: str, section: str, option: str) -> str:
        literal = re.search(
            rf"""\bsetup\s*\((?:.*?^)??\s*{option}\s*=\s*["']([^"']+)["'],""", setup_py, re.DOTALL | re.MULTILINE
        )
        return str(described.get(key) or options.get(section, option, fallback="") or (literal[1] if literal else ""))

    name = stated("name", "metadata", "name")
    is_name = re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII)
    return Project(
        root, canonicalize_name(name) if is_name else "", stated("requires-python", "options", "python_requires")
    )
