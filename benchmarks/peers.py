"""Us against nox and tox on the same cells and cores. Each figure is the peer's median over ours.

pip install -e '.[bench]'; python -m benchmarks.peers --json
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks import workload
from benchmarks.rivals import Rivals
from benchmarks.timing import PROGRAMS, run, seconds
from repro import machine
from repro.envs.cache import Cache, disk_bytes
from repro.matrix.plan import plan
from repro.results import load_results


@click.command()
@click.option("--seed", default=0, show_default=True, help="Chooses the stacks, releases and cases.")
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--json", "as_json", is_flag=True)
def main(seed: int, rounds: int, as_json: bool) -> None:
    shared = Cache()
    with shared.leased() as scratch, tempfile.TemporaryDirectory(dir=scratch) as name:
        ratios = _measure(Path(name), shared, seed, rounds)
    click.echo(json.dumps(ratios) if as_json else "\n".join(f"{key}: {ratio}x" for key, ratio in ratios.items()))


def _measure(folder: Path, shared: Cache, seed: int, rounds: int) -> dict[str, float]:
    catalogue = workload.choose(folder / "catalogue", seed, stack_count=2, release_count=6, case_count=10)
    cells = [cell for cell in plan(catalogue, full=True) if not cell.inapplicable]
    print(f"{len(cells)} cells of {', '.join(case.name for case in catalogue.cases)}", file=sys.stderr)
    cache = Cache(folder / "cache")
    if (shared.root / "archives").is_dir():
        shutil.copytree(shared.root / "archives", cache.root / "archives", copy_function=os.link)
    rivals = Rivals(folder / "rivals", cache, catalogue, cells, machine.cores())
    built = [cache.root / "stacks", cache.root / "layers"]

    def ours() -> None:
        # Exit 1 only says that a cell is `other` or `blocked` and has no record.
        command: list[str | Path] = [PROGRAMS / "repro", f"--catalogue={catalogue.root}", "run", "--matrix=full", "-q"]
        run(command, folder, {"REPRO_CACHE": str(cache.root)}, allowed=(0, 1))

    times: dict[str, list[float]] = defaultdict(list)

    def timed(label: str, work: Callable[[], None], *first_removed: Path) -> None:
        for path in first_removed:
            shutil.rmtree(path)
        times[label].append(seconds(label, work))
        if work is not ours:
            _check_agreement(label, rivals.take_outcomes(), folder / "results" / "results.json")

    # Fills both download caches.
    timed("first ours", ours)
    timed("first tox", rivals.tox)
    rivals.go_offline()
    rivals.envs_of("nox").mkdir()
    for _ in range(rounds):
        timed("new ours", ours, *built)
        timed("new nox", rivals.nox, rivals.envs_of("nox"))
        timed("new tox", rivals.tox, rivals.envs_of("tox"))
        timed("warm ours", ours)
        timed("warm nox", rivals.nox)
        timed("warm tox", rivals.tox)
        timed("process per case", rivals.process_per_case)
    median = {label: statistics.median(taken) for label, taken in times.items()}
    cell_seconds = sum(cell.seconds for cell in load_results(folder / "results" / "results.json").cells)
    print(f"inside the cells, for each core: {cell_seconds / machine.cores():.2f} s", file=sys.stderr)
    ratios = {
        "warm": min(median["warm nox"], median["warm tox"]) / median["warm ours"],
        "new_envs": min(median["new nox"], median["new tox"]) / median["new ours"],
        "process_per_case": median["process per case"] / median["warm ours"],
        "disk": min(disk_bytes(rivals.envs_of(tool)) for tool in ("nox", "tox")) / disk_bytes(*built),
    }
    return {key: round(ratio, 2) for key, ratio in ratios.items()}


def _check_agreement(label: str, outcomes: dict[str, str], results: Path) -> None:
    for cell in load_results(results).cells:
        # A peer has no controls, so it cannot say what a failed one makes of the cell.
        if cell.verdict != "n/a" and not cell.signature.startswith("control"):
            expected = "passed" if cell.verdict == "pass" else "failed"
            if cell.verdict == "error" or outcomes.get(cell.id) != expected:
                sys.exit(f"{cell.id} is {cell.verdict} for us and {outcomes.get(cell.id)} under {label}.")


if __name__ == "__main__":
    main()
