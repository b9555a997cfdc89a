"""The cells that we and the peers run: a seeded grid, or one job of the nightly matrix."""

import json
import random
import shutil
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from repro.api.symptoms import Hangs
from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.model.cells import Cell
from repro.model.constraints import admits
from repro.planning.selection import plan
from repro.support.errors import UsageError

LIBRARY = "stable-baselines"
# The releases run on each of these.
STACKS = ("tf1.12", "tf1.13", "tf1.14", "tf1.15")


class Workload(NamedTuple):
    catalogue: Catalogue
    stack: str | None = None

    @property
    def cells(self) -> list[Cell]:
        return [cell for cell in plan(self.catalogue, True, self.stack) if not cell.inapplicable]

    @property
    def arguments(self) -> list[str]:
        """For `repro`."""
        only = [f"--stack={self.stack}"] if self.stack else []
        return [f"--catalogue={self.catalogue.root}", "run", "--matrix=full", "-q", *only]


def nightly_job(stack: str) -> Workload:
    job = Workload(Catalogue(), stack)
    used = {cell.reproduction for cell in job.cells}
    for case in job.catalogue.cases:
        if case in used and _needs_our_harness(case):
            raise UsageError(f"Plain pytest cannot run {case.name}. Choose a stack without it, such as tf1.13.")
    return job


def grid(folder: Path, seed: int, stack_count: int, release_count: int, case_count: int) -> Workload:
    """Every chosen case on every chosen stack and release, as a catalogue of its own."""
    built_in, draw = Catalogue(), random.Random(seed)
    stacks = draw.sample(STACKS, stack_count)
    releases = sorted(draw.sample(built_in.matrix.subjects[LIBRARY].tested, release_count), key=Version)
    portable = [case for case in built_in.cases if _suits_grid(case, releases)]
    cases = draw.sample(portable, case_count)

    shutil.copytree(built_in.root / "matrix", folder / "matrix", ignore=shutil.ignore_patterns("record"))
    for path in [*(built_in.root / "cases").rglob("_*.py"), *(case.path for case in cases)]:
        copy = folder / path.relative_to(built_in.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    for case in cases:
        with (folder / case.path.relative_to(built_in.root)).open("a") as copied:
            copied.write(f"\n{case.attribute} = {case.attribute}._replace(varies=['tensorflow'])\n")
    _narrow_matrix(folder, stacks, releases)
    return Workload(Catalogue(folder))


def _needs_our_harness(case: Case) -> bool:
    declared = case.declared
    return bool(declared.writer or declared.hides or declared.intermittent) or isinstance(declared.symptom, Hangs)


def _suits_grid(case: Case, releases: list[str]) -> bool:
    applies = case.library == LIBRARY and all(admits(case.needs[0], release) for release in releases)
    return applies and len(case.needs) == 1 and not case.declared.fresh and not _needs_our_harness(case)


def _narrow_matrix(folder: Path, stacks: list[str], releases: list[str]) -> None:
    path = folder / "matrix" / "matrix.toml"
    before, heading, rest = path.read_text().partition(f"[subjects.{LIBRARY}]\n")
    chosen = f"use_declared = false\nstacks = {json.dumps(stacks)}\nreleases = {json.dumps(releases)}\n"
    path.write_text(before + heading + chosen + rest[rest.index("companions") :])
    lock_path = folder / "matrix" / "locks" / "subjects" / f"{LIBRARY}.json"
    lock = json.loads(lock_path.read_text())
    lock["releases"] = [release for release in lock["releases"] if release["version"] in releases]
    lock_path.write_text(json.dumps(lock))
