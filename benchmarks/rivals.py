"""nox and tox, set up as well as we know how: uv, a warm cache, bytecode, one import and a fork for each test."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.timing import PROGRAMS, run
from repro.catalogue import Case, Catalogue
from repro.cells import Cell
from repro.envs import archives, build, resolve
from repro.envs.cache import Cache
from repro.envs.unpack import unpack
from repro.running.kit import pack_kit

PYTEST = ["pytest", "-q", "--forked", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:warnings", "peer_cells.py"]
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


class Rivals:
    def __init__(self, folder: Path, cache: Cache, catalogue: Catalogue, cells: Sequence[Cell], cores: int) -> None:
        self._folder, self._cores = folder, cores
        self._outcomes = folder / "outcomes.txt"
        unpack(archives.fetch(cache, pack_kit(cache, catalogue)), folder / "kit")
        shutil.copy(Path(__file__).with_name("peer_cells.py"), folder)
        groups: dict[str, list[Cell]] = defaultdict(list)
        for cell in cells:
            groups[f"{cell.setting.stack.name}_{cell.setting.subject.id}".replace(".", "_")].append(cell)
        self._groups = groups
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
        with ThreadPoolExecutor(self._cores) as pool:
            list(
                pool.map(
                    lambda name: run([PROGRAMS / "nox", "-R", "-s", name], self._folder, self._settings), self._envs
                )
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
        def one(job: tuple[str, str]) -> None:
            variables = self._envs[job[0]]["variables"]
            assert isinstance(variables, dict)
            run([self.envs_of("nox") / job[0] / "bin/python", "peer_cells.py", job[1]], self._folder, variables)

        with ThreadPoolExecutor(self._cores) as pool:
            list(pool.map(one, [(name, cell.id) for name, group in self._groups.items() for cell in group]))

    def go_offline(self) -> None:
        """Once uv's cache is full, asking the index would only slow the peers."""
        self._settings["UV_OFFLINE"] = "1"

    def envs_of(self, tool: str) -> Path:
        return self._folder / f".{tool}"

    def take_outcomes(self) -> dict[str, str]:
        lines = self._outcomes.read_text().splitlines()
        self._outcomes.unlink()
        return dict(line.rsplit(" ", 1) for line in lines)

    def _describe(self, cache: Cache, name: str, cells: list[Cell]) -> dict[str, object]:
        setting = cells[0].setting
        stack = setting.stack
        pins = {package.name: package.version for package in (*stack.pypi, *setting.layers)}
        pins = resolve.resolve(cache, ["pytest", "pytest-forked"], stack.python, "2022-06-01") | pins
        requirements = self._folder / f"{name}.txt"
        requirements.write_text("".join(f"{package}=={version}\n" for package, version in pins.items()))
        suite = {
            "outcomes": str(self._outcomes),
            "preload": [*stack.preload, *(layer.module for layer in setting.layers)],
            "cells": {
                cell.id: {
                    "module": task.module,
                    "attribute": task.attribute,
                    "params": cell.params,
                    "control": cell.is_control,
                }
                for cell in cells
                if isinstance(task := cell.task, Case)
            },
        }
        (self._folder / f"{name}.json").write_text(json.dumps(suite))
        variables = stack.environment("", str(self._folder / "kit"))
        del variables["PATH"], variables["PYTHONDONTWRITEBYTECODE"]
        variables |= {"PEER_SUITE": str(self._folder / f"{name}.json"), "PYTEST_PLUGINS": "pytest_forked"}
        return {
            "python": str(build.stack_python(cache, stack).resolve()),
            "requirements": requirements.name,
            "variables": variables | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            "pytest": PYTEST,
        }

    def _tox(self, name: str) -> str:
        env = self._envs[name]
        assert isinstance(env["variables"], dict)
        variables = "".join(f"\n    {key}={value}" for key, value in env["variables"].items())
        return TOX_ENV.format(**env | {"name": name, "variables": variables, "pytest": " ".join(PYTEST)})
