"""nox and tox, set up as well as we know how: uv, a warm cache, bytecode, one import and a fork for each test."""

import json
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TypedDict

from benchmarks.timing import PROGRAMS, run
from repro.backends.bundle import pack_bundle
from repro.catalogue.cases import Catalogue
from repro.model.cells import Cell, by_environment
from repro.packages import archives, install, unpack
from repro.packages.cache import Cache
from repro.packages.offer import Request
from repro.packages.resolve import resolve
from repro.support.parallel import in_parallel

PYTEST = ["pytest", "-q", "--forked", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:warnings", "peer_suite.py"]
NOXFILE = """
import json, nox
for name, env in json.load(open("envs.json")).items():
    @nox.session(name=name, python=env["python"], venv_backend="uv", venv_params=["--system-site-packages"])
    def session(session, env=env):
        session.install("--no-deps", "-r", env["requirements"])
        session.run("python", "-m", *env["pytest"], env=env["variables"])
"""
TOX_ENV = """
[testenv:{name}]
base_python = {python}
system_site_packages = true
skip_install = true
deps =
    --no-deps
    -r {requirements}
pass_env = UV_*, OPENBLAS_*
set_env = {variables}
commands = python -m {pytest}
"""


class Environment(TypedDict):
    python: str
    requirements: str
    variables: dict[str, str]
    pytest: list[str]


class Rivals:
    def __init__(self, folder: Path, cache: Cache, catalogue: Catalogue, cells: Sequence[Cell], cores: int) -> None:
        self._folder, self._cores = folder, cores
        self._outcomes = folder / "outcomes.txt"
        unpack.write_files(folder / "bundle", unpack.members(archives.fetch(cache, pack_bundle(cache, catalogue))))
        for script in Path(__file__).parent.glob("peer_*.py"):
            shutil.copy(script, folder)
        # The largest first, so that no core is left with a long one at the end.
        ordered = sorted(chain(*by_environment(cells).values()), key=len, reverse=True)
        self._groups = groups = {f"env{number}": group for number, group in enumerate(ordered)}
        self._envs = {name: self._describe(cache, name, group) for name, group in groups.items()}
        self._settings = {
            "PATH": f"{PROGRAMS}:/usr/bin:/bin",
            "UV_CACHE_DIR": str(folder / "uv-cache"),
            # uv cannot compile for Python 3.6, so bytecode is written at the first import. That is less work, too.
            "PYTHONDONTWRITEBYTECODE": "",
        }
        (folder / "envs.json").write_text(json.dumps(self._envs))
        (folder / "noxfile.py").write_text(NOXFILE)
        (folder / "tox.ini").write_text(f"[tox]\nenv_list = {','.join(groups)}\n" + "".join(map(self._tox, groups)))

    def nox(self) -> None:
        """Sessions that exist are reused with no install step."""
        in_parallel(
            lambda name: run([PROGRAMS / "nox", "-R", "-s", name], self._folder, self._settings),
            self._envs,
            self._cores,
        )

    def tox(self) -> None:
        command: list[str | Path] = [
            PROGRAMS / "tox",
            "run-parallel",
            f"--parallel={self._cores}",
            "--parallel-no-spinner",
        ]
        run(command, self._folder, self._settings)

    def process_per_case(self) -> None:
        jobs = [(name, "peer_cell.py", cell.id) for name, group in self._groups.items() for cell in group]
        in_parallel(lambda job: self._python(*job), jobs, self._cores)

    def profile(self) -> None:
        """Leaves each cell's measurements in place of its outcome."""
        in_parallel(lambda name: self._python(name, "peer_profile.py"), self._envs, self._cores)

    def go_offline(self) -> None:
        """Once uv's cache is full, asking the index would only slow the peers."""
        self._settings["UV_OFFLINE"] = "1"

    def envs_of(self, tool: str) -> Path:
        return self._folder / f".{tool}"

    def take_outcomes(self) -> dict[str, str]:
        lines = self._outcomes.read_text().splitlines()
        self._outcomes.unlink()
        return dict(line.split(" ", 1) for line in lines)

    def _python(self, name: str, *arguments: str) -> None:
        run([self.envs_of("nox") / name / "bin/python", *arguments], self._folder, self._envs[name]["variables"])

    def _describe(self, cache: Cache, name: str, cells: list[Cell]) -> Environment:
        environment = cells[0].environment
        stack = environment.stack
        pins = {package.name: package.version for package in (*stack.pypi, *environment.layers)}
        request = Request(python=stack.python, date="2022-06-01", demanded=["pytest", "pytest-forked"])
        pins = resolve(cache, request, lambda file, _: file).versions | pins
        requirements = self._folder / f"{name}.txt"
        requirements.write_text("".join(f"{package}=={version}\n" for package, version in pins.items()))
        suite = {
            "outcomes": str(self._outcomes),
            # Not all that we preload: a peer pays for each import once in every environment.
            "preload": [
                *(module for module in stack.preload if module.startswith("tensorflow")),
                *(layer.module for layer in environment.tested),
            ],
            "cells": {
                cell.id: {
                    "module": task.module,
                    "attribute": task.attribute,
                    "params": cell.params,
                    "control": cell.is_control,
                    "fresh": task.fresh,
                }
                for cell in cells
                if (task := cell.reproduction.task(cell))
            },
        }
        (self._folder / f"{name}.json").write_text(json.dumps(suite))
        variables = stack.environment("", str(self._folder / "bundle"))
        del variables["PATH"], variables["PYTHONDONTWRITEBYTECODE"]
        variables |= {"PEER_SUITE": str(self._folder / f"{name}.json"), "PYTEST_PLUGINS": "pytest_forked"}
        # Kernels and fonts keep files there.
        variables["HOME"] = str(self._folder)
        return {
            "python": str(install.stack_python(cache, stack).resolve()),
            "requirements": requirements.name,
            "variables": variables | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            "pytest": PYTEST,
        }

    def _tox(self, name: str) -> str:
        env = self._envs[name]
        variables = "".join(f"\n    {key}={value}" for key, value in env["variables"].items())
        return TOX_ENV.format_map({**env, "name": name, "variables": variables, "pytest": " ".join(PYTEST)})
