"""Checks each commit of a checkout that changes both the library and its tests against its parent, with no flags.

python -m benchmarks.replay CHECKOUT --out=DIR [--since=DATE] [--count=N] [--ref=REF] [--backend=NAME]

Keeps each answer in DIR, and checks no commit twice. Prints a line for each, and how many got their tests run.
"""

import json
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

from benchmarks.timing import PROGRAMS
from repro.packages.layout import is_library_name
from repro.sources.git import Repository

_TEST = re.compile(r"(.*/)?(test_\w+|\w+_test)\.py")
_JUDGED = {"pass", "bug"}


@click.command()
@click.argument("checkout", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--since", default="2023-01-01")
@click.option("--count", default=25)
@click.option("--ref", default="HEAD")
@click.option("--backend", default="sandbox", help="Default: sandbox, which --pr takes where there is no Docker.")
def main(checkout: Path, out: Path, since: str, count: int, ref: str, backend: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    answers = []
    for commit in islice(_commits(Repository(checkout), since, ref), count):
        if not (path := out / f"{commit}.json").exists():
            path.write_text(json.dumps(_checked(checkout, commit, backend)))
        answers.append(answer := json.loads(path.read_text()))
        print(
            commit[:10], _reach(answer), f"{answer['seconds']} s", answer["outcome"], answer["reason"][:160], flush=True
        )
    for counted in (map(_reach, answers), (answer["outcome"] for answer in answers)):
        print(", ".join(f"{number} {word}" for word, number in Counter(counted).most_common()), "of", len(answers))
    print("median", statistics.median(answer["seconds"] for answer in answers), "s")


def _commits(repository: Repository, since: str, ref: str) -> Iterator[str]:
    """Oldest first, along first parents."""
    for commit in repository.lines("rev-list", "--first-parent", "--reverse", f"--since={since}T00:00:00Z", ref, "--"):
        changed = repository.lines("diff", "--name-only", "--no-renames", "--diff-filter=d", f"{commit}^", commit)
        tests = [name for name in changed if _TEST.fullmatch(name) and re.search(r"^tests?/|/tests/", name)]
        code = [name for name in changed if name.endswith(".py") and "/" in name and name not in tests]
        if tests and any(is_library_name(name.partition("/")[0]) and "tutorials" not in name for name in code):
            yield commit


def _checked(checkout: Path, commit: str, backend: str) -> dict[str, Any]:
    started = time.perf_counter()
    arguments = [f"--source={checkout}", f"--base={commit}^", f"--head={commit}", f"--backend={backend}", "--json"]
    done = subprocess.run([PROGRAMS / "repro", "check", *arguments], capture_output=True, text=True)
    refused = {"outcome": "refused", "reason": done.stderr.strip().rpartition("\n")[2], "cells": [], "tests": []}
    answer = json.loads(done.stdout) if done.stdout else refused
    return answer | {"checkout": str(checkout.resolve()), "seconds": round(time.perf_counter() - started)}


def _reach(answer: dict[str, Any]) -> str:
    """Whether "all", "some" or "none" of its new and edited tests got a verdict on both sides.

    A test that fails on the base for a name that the change adds has run there. If it edits no test, the others in
    its files count, which run on the base only if they fail on the head. Tests that the head skips are left out."""
    runs = answer.get("runs", {})
    edited = answer["tests"]
    tests = edited or [name for name in runs if ".py" in name]
    added = {cell["case"] for cell in answer["cells"] if "which the change adds" in cell["detail"]}
    verdicts = {(cell["case"], cell["subject"]["id"]): cell for cell in answer["cells"]}

    def ran(name: str) -> bool:
        sides = runs.get(name, {"base": [], "head": []})
        # The base may lack what the head's file imports. That the head runs it shows that the environment is whole.
        on_base = verdicts.get((name, answer["base"]), {}).get("detail", "")
        lacks_a_name = name in added or bool(re.match(r"(Import|Attribute|Type)Error", on_base))
        return bool(_JUDGED & set(sides["head"])) and (set(sides["base"]) <= _JUDGED or lacks_a_name)

    count = sum(map(ran, tests))
    return "none" if not count else "all" if count == len(tests) else "some"


if __name__ == "__main__":
    main()
