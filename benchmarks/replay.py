"""Checks each commit of a checkout that changes both the library and its tests against its parent, with no flags.

python -m benchmarks.replay CHECKOUT [--since=DATE] [--count=N] [--ref=REF]

Prints one line of JSON for each commit, and at the end how many got their tests run on both sides.
"""

import json
import re
import subprocess
import sys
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


@click.command()
@click.argument("checkout", type=click.Path(exists=True, path_type=Path))
@click.option("--since", default="2023-01-01")
@click.option("--count", default=25)
@click.option("--ref", default="HEAD")
def main(checkout: Path, since: str, count: int, ref: str) -> None:
    rows = []
    for commit in islice(_commits(Repository(checkout), since, ref), count):
        rows.append(_checked(checkout, commit))
        print(json.dumps(rows[-1]), flush=True)
    outcomes = ", ".join(f"{number} {outcome}" for outcome, number in Counter(row["outcome"] for row in rows).items())
    print(f"{sum(row['ran'] for row in rows)} of {len(rows)} ran on both sides: {outcomes}", file=sys.stderr)


def _commits(repository: Repository, since: str, ref: str) -> Iterator[str]:
    """Oldest first, along first parents."""
    for commit in repository.lines("rev-list", "--first-parent", "--reverse", f"--since={since}T00:00:00Z", ref, "--"):
        changed = repository.lines("diff", "--name-only", "--no-renames", "--diff-filter=d", f"{commit}^", commit)
        tests = [name for name in changed if _TEST.fullmatch(name) and re.search(r"(^|/)tests?/", name)]
        code = [name for name in changed if name.endswith(".py") and "/" in name and name not in tests]
        if tests and any(is_library_name(name.partition("/")[0]) and "tutorials" not in name for name in code):
            yield commit


def _checked(checkout: Path, commit: str) -> dict[str, Any]:
    started = time.perf_counter()
    command: list[str | Path] = [
        PROGRAMS / "repro",
        "check",
        f"--source={checkout}",
        f"--base={commit}^",
        f"--head={commit}",
    ]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True)
    answer = json.loads(done.stdout or "{}")
    runs = [sides for name, sides in answer.get("runs", {}).items() if "::" in name]
    # A test that the change leaves alone is run on the base only if it fails on the head.
    both = [sides for sides in runs if sides["base"]] or runs
    ran = any(
        {"pass", "bug"} & set(sides["head"]) and not {"blocked", "error", "n/a"} & set(sides["base"]) for sides in both
    )
    return {
        "commit": commit[:12],
        "outcome": answer.get("outcome", "refused"),
        "ran": ran,
        "edited": sum(bool(sides["base"]) for sides in runs),
        "seconds": round(time.perf_counter() - started),
        "reason": answer.get("reason", done.stderr.strip().rpartition("\n")[2])[:300],
    }


if __name__ == "__main__":
    main()
