"""Compares a seeded sample of the answers of `benchmarks.replay` with pytest in a plain virtual environment.

python -m benchmarks.plain_check DIR... [--count=30] [--seed=0] [--torch=WHEEL] [--only=COMMIT]

The environment has the answer's Python, the project as pip's editable install, what that declares, and by name the
packages that the answer lists, as uv resolves them on the commit's day. With PyTorch it has this Python and --torch.
**The project's code and tests run on this machine**, the tests without a network.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import click

from benchmarks.timing import PROGRAMS
from repro.catalogue.cases import Catalogue
from repro.packages.cache import Cache
from repro.packages.install import stack_python
from repro.packages.layout import is_library_name
from repro.sources.git import Repository

_NO_NETWORK = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up; exec "$@"', "sh"]
_HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"}


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=30)
@click.option("--seed", default=0)
@click.option("--torch", default="torch", help="A CPU wheel for this Python, in place of the index's build.")
@click.option("--only", multiple=True, help="Of the sample, only the commits that start so.")
def main(folders: tuple[Path, ...], count: int, seed: int, torch: str, only: tuple[str, ...]) -> None:
    paths = sorted((path for folder in folders for path in folder.glob("*.json")), key=lambda path: path.name)
    for path in random.Random(seed).sample(paths, count):
        if not path.name.startswith(only or ""):
            continue
        answer = json.loads(path.read_text())
        with tempfile.TemporaryDirectory() as folder:
            print(path.stem[:10], answer["outcome"], _compared(answer, Path(folder), torch), flush=True)


def _compared(answer: dict[str, Any], folder: Path, torch: str) -> str:
    paired = {name: sides for name, sides in answer.get("runs", {}).items() if "::" in name and sides["base"]}
    paired = {name: sides for name, sides in paired.items() if {"pass", "bug"} & {*sides["base"], *sides["head"]}}
    runs = {name.removeprefix("inside/"): sides for name, sides in paired.items()}
    if not runs:
        return "no test has a verdict to compare"
    repository = Repository(Path(answer["checkout"]))
    cells = [cell for cell in answer["cells"] if cell["case"] in paired]
    names = {name for cell in cells for name in cell["pins"]} - {"python", *(cell["subject"]["name"] for cell in cells)}
    install: list[str | Path] = [PROGRAMS / "uv", "pip", "install", "--quiet", f"--python={folder / 'env'}"]
    matrix = Catalogue().matrix
    stack = matrix.stack(matrix.bare_stacks[cells[0]["pins"]["python"]])
    python = sys.executable if "torch" in names else stack_python(Cache(), stack).resolve()
    subprocess.run([PROGRAMS / "uv", "venv", "--quiet", "--seed", f"--python={python}", folder / "env"], check=True)
    if "torch" in names:
        subprocess.run([*install, torch], check=True)
    install += [f"--exclude-newer={repository.describe(answer['head'], '%cs')}"]
    # Box2D got its wheels years after its last change.
    install += [f"--exclude-newer-package={name}=false" for name in ("setuptools", "wheel", "box2d")]
    agreed, contradicted = 0, []
    for side in ("head", "base"):
        _export(repository, answer[side], folder / side)
        for file in {name.partition("::")[0] for name in runs} if side == "base" else ():
            top = file.partition("/")[0]
            if is_library_name(top):
                shutil.copy(folder / "head" / file, folder / side / file)
            else:
                shutil.copytree(folder / "head" / top, folder / side / top, dirs_exist_ok=True)
        # uv refuses some projects' pyproject.toml, which pip takes.
        pip: list[str | Path] = [folder / "env/bin/pip", "install", "--no-deps", "--quiet", "--report=-"]
        done = subprocess.run([*pip, "--editable", folder / side], capture_output=True, text=True)
        if not done.returncode:
            declared = json.loads(done.stdout)["install"][0]["metadata"].get("requires_dist", [])
            needs = [*names, *(need for need in declared if "extra" not in need)]
            done = subprocess.run([*install, *needs], capture_output=True, text=True)
        if done.returncode:
            return f"the {side} cannot be installed: {' '.join(done.stderr.split())[-400:]}"
        plain = _passed(folder / "env", folder / side, {name.partition("[")[0] for name in runs})
        for name, sides in runs.items():
            ours, theirs = set(sides[side]), plain.get(_key(name))
            if ours in ({"pass"}, {"bug"}) and theirs is not None:
                agreed += (ours == {"pass"}) == theirs
                contradicted += [] if (ours == {"pass"}) == theirs else [f"{name} is {min(ours)} on the {side}"]
    return f"{agreed} verdicts agree, {len(contradicted)} do not {contradicted[:4] or ''}"


def _export(repository: Repository, commit: str, folder: Path) -> None:
    """Without the docs, whose pictures a clone may lack."""
    folder.mkdir()
    left_out = [f":(exclude){pattern}" for pattern in ("docs", "tutorials", "*.gif", "*.ipynb")]
    subprocess.run(["tar", "-x", "-C", folder], input=repository.run("archive", commit, "--", *left_out), check=True)


def _passed(environment: Path, project: Path, tests: set[str]) -> dict[str, bool]:
    """For each test that ran, whether it passed. One file at a time, since a file may not be collected."""
    found = {}
    for file in {test.partition("::")[0] for test in tests}:
        report = project / "report.xml"
        command: list[str | Path] = [
            environment / "bin/python",
            "-m",
            "pytest",
            "-o",
            "addopts=",
            # A project's conftest.py may have hooks of plugins that only its docs need.
            f"--confcutdir={project / file.partition('/')[0]}",
            f"--junitxml={report}",
        ]
        chosen = sorted(test for test in tests if test.startswith(f"{file}::"))
        subprocess.run([*_NO_NETWORK, *command, *chosen], cwd=project, env=os.environ | _HEADLESS, capture_output=True)
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
            if case.find("skipped") is None:
                is_passed = case.find("failure") is None and case.find("error") is None
                found[f"{case.get('classname')}.{case.get('name')}"] = is_passed
    return found


def _key(test: str) -> str:
    """As a JUnit report names it."""
    name, bracket, parameters = test.partition("[")
    return name.replace(".py::", ".").replace("::", ".").replace("/", ".") + bracket + parameters


if __name__ == "__main__":
    main()
