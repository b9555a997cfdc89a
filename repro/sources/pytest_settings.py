"""What a project's files say about how its tests run, and what they need."""

import ast
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase

from packaging.requirements import InvalidRequirement

from repro.model.constraints import parsed
from repro.sources.imports import syntax_tree
from repro.sources.requirements import pip_installs

FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py")
REQUIREMENT_FILES = ("*requirements*.txt", "requirements/*.txt", "test*/*requirements*.txt")
WORKFLOWS = ".github/workflows/*.y*ml"
_KEPT_OPTION = re.compile(r"--import-mode[= ]\w+|--asyncio-mode[= ]\w+")


def options(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """Those of its `addopts` that tests may depend on."""
    texts = (files[name].decode(errors="replace") for name in FILES if name in files)
    return tuple(dict.fromkeys(option.replace(" ", "=") for text in texts for option in _KEPT_OPTION.findall(text)))


def requirements(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """From extras, dependency groups, requirements files, tox and CI. What is no plain requirement is passed over."""
    found = []
    for text in _lines(files):
        with suppress(InvalidRequirement):
            if not (need := parsed(re.sub(r"(^|\s)#.*", "", text).strip())).url:
                found.append(str(need))
    return tuple(dict.fromkeys(found))


def _lines(files: Mapping[str, bytes]) -> Iterator[str]:
    with suppress(tomllib.TOMLDecodeError, UnicodeDecodeError):
        tables = tomllib.loads(files.get("pyproject.toml", b"").decode("utf-8-sig"))
        tool = tables.get("tool", {})
        lists = [
            *tables.get("project", {}).get("optional-dependencies", {}).values(),
            *tables.get("dependency-groups", {}).values(),
        ]
        lists += [
            tool.get("uv", {}).get("dev-dependencies", []),
            *tool.get("pdm", {}).get("dev-dependencies", {}).values(),
        ]
        # Poetry has a syntax of its own for versions, and the date does that job.
        poetry = tool.get("poetry", {})
        lists += [
            poetry.get("dev-dependencies", {}),
            *(group.get("dependencies", {}) for group in poetry.get("group", {}).values()),
        ]
        yield from (entry for entries in lists for entry in entries if isinstance(entry, str))
    for name, content in files.items():
        if name.count("/") < 2 and any(fnmatchcase(name, pattern) for pattern in REQUIREMENT_FILES):
            yield from content.decode(errors="replace").splitlines()
    for block in re.findall(r"(?m)^deps\s*=(.*(?:\n[ \t]+.*)*)", files.get("tox.ini", b"").decode(errors="replace")):
        yield from block.splitlines()
    # setuptools leaves these out of the wheel.
    for node in ast.walk(syntax_tree(files.get("setup.py", b""))):
        if isinstance(node, ast.keyword) and node.arg in ("tests_require", "extras"):
            lists = [one.elts for one in ast.walk(node) if isinstance(one, ast.List)]
            yield from (str(entry.value) for entries in lists for entry in entries if isinstance(entry, ast.Constant))
    for name, content in files.items():
        if fnmatchcase(name, WORKFLOWS):
            yield from map(str, pip_installs(content.decode(errors="replace")))
