"""A seeded choice of stacks, releases and cases, as a catalogue of its own."""

import json
import random
import shutil
from pathlib import Path

from packaging.version import Version

from repro.api.symptoms import Hangs
from repro.catalogue import Case, Catalogue
from repro.matrix.settings import admits

LIBRARY = "stable-baselines"
# The releases run on each of these.
STACKS = ("tf1.12", "tf1.13", "tf1.14", "tf1.15")


def choose(folder: Path, seed: int, stack_count: int, release_count: int, case_count: int) -> Catalogue:
    built_in, draw = Catalogue(), random.Random(seed)
    stacks = draw.sample(STACKS, stack_count)
    releases = sorted(draw.sample(built_in.matrix.subjects[LIBRARY].tested, release_count), key=Version)
    portable = [case for case in built_in.cases if _suits_peers(case, releases)]
    cases = draw.sample(portable, case_count)

    shutil.copytree(built_in.root / "matrix", folder / "matrix", ignore=shutil.ignore_patterns("*.py", "record"))
    for path in [*(built_in.root / "cases").rglob("_*.py"), *(case.path for case in cases)]:
        copy = folder / path.relative_to(built_in.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    for case in cases:
        with (folder / case.path.relative_to(built_in.root)).open("a") as copied:
            copied.write(f"\n{case.attribute} = {case.attribute}._replace(varies=['tensorflow'])\n")
    _narrow_matrix(folder, stacks, releases)
    return Catalogue(folder)


def _suits_peers(case: Case, releases: list[str]) -> bool:
    """Plain pytest can run it on every chosen release: it needs no environment of its own, and ends by itself."""
    declared = case.declared
    special = declared.fresh or declared.writer or declared.hides or declared.intermittent or len(case.needs) > 1
    applies = case.library == LIBRARY and all(admits(case.needs[0], release) for release in releases)
    return applies and not special and not isinstance(declared.symptom, Hangs)


def _narrow_matrix(folder: Path, stacks: list[str], releases: list[str]) -> None:
    path = folder / "matrix" / "matrix.toml"
    before, heading, rest = path.read_text().partition(f"[subjects.{LIBRARY}]\n")
    chosen = f"stacks = {json.dumps(stacks)}\nreleases = {json.dumps(releases)}\n"
    path.write_text(before + heading + chosen + rest[rest.index("companions") :])
    lock_path = folder / "matrix" / "locks" / "subjects" / f"{LIBRARY}.json"
    lock = json.loads(lock_path.read_text())
    lock["releases"] = [release for release in lock["releases"] if release["version"] in releases]
    lock_path.write_text(json.dumps(lock))
