"""Us against nox and tox on the same cells and cores. Each figure is the peer's median over ours.

pip install -e '.[bench]'; python -m benchmarks.peers --json
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from benchmarks.rivals import Rivals
from benchmarks.timing import PROGRAMS, run, seconds
from benchmarks.workload import Workload, grid, nightly_job
from repro.model.results import load_results
from repro.packages.cache import Cache
from repro.packages.eviction import disk_bytes
from repro.support import machine
from repro.support.errors import ReproError

STACKS, RELEASES, CASES = 2, 6, 10


@click.command()
@click.option("--seed", default=0, show_default=True, help="Chooses the grid's stacks, releases and cases.")
@click.option("--stack", metavar="NAME", help="In place of the grid, the nightly matrix's job for this stack.")
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--profile", is_flag=True, help="Also tell how much of our time on the grid is the case bodies' own.")
@click.option("--json", "as_json", is_flag=True)
def main(seed: int, stack: str | None, rounds: int, profile: bool, as_json: bool) -> None:
    if stack and profile:
        raise click.UsageError("A profile repeats each body in one process, which only the grid's cases allow.")
    shared = Cache()
    try:
        with shared.leased() as scratch, tempfile.TemporaryDirectory(dir=scratch) as name:
            folder = Path(name)
            load = nightly_job(stack) if stack else grid(folder / "catalogue", seed, STACKS, RELEASES, CASES)
            ratios = _measure(folder, shared, load, rounds, profile)
    except ReproError as error:
        raise click.ClickException(str(error)) from None
    click.echo(json.dumps(ratios) if as_json else "\n".join(f"{key}: {ratio}x" for key, ratio in ratios.items()))


def _measure(folder: Path, shared: Cache, load: Workload, rounds: int, profile: bool) -> dict[str, float]:
    cells = load.cells
    print(f"{len(cells)} cells of {', '.join(sorted({cell.reproduction.name for cell in cells}))}", file=sys.stderr)
    cache = Cache(folder / "cache")
    if (shared.root / "archives").is_dir():
        with cache.writing():
            shutil.copytree(shared.root / "archives", cache.root / "archives", copy_function=os.link)
    rivals = Rivals(folder / "rivals", cache, load.catalogue, cells, machine.cores())
    built = [cache.root / "stacks", cache.root / "layers"]

    def ours() -> None:
        # Exit 1 only says that a cell is `other` or `blocked` and has no record.
        run([PROGRAMS / "repro", *load.arguments], folder, {"REPRO_CACHE": str(cache.root.parent)}, allowed=(0, 1))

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
    print(f"medians: {', '.join(f'{label} {taken:.1f} s' for label, taken in median.items())}", file=sys.stderr)
    cell_seconds = sum(cell.seconds for cell in load_results(folder / "results" / "results.json").cells)
    print(f"inside the cells of our last run, for each core: {cell_seconds / machine.cores():.2f} s", file=sys.stderr)
    if profile:
        rivals.profile()
        _tell_profile(rivals.take_outcomes().values())
    ratios = {
        "warm": min(median["warm nox"], median["warm tox"]) / median["warm ours"],
        "new_envs": min(median["new nox"], median["new tox"]) / median["new ours"],
        "process_per_case": median["process per case"] / median["warm ours"],
        "disk": min(disk_bytes(rivals.envs_of(tool)) for tool in ("nox", "tox")) / disk_bytes(*built),
    }
    return {key: round(ratio, 2) for key, ratio in ratios.items()}


def _tell_profile(measurements: Iterable[str]) -> None:
    bodies = 0.0
    owners: Counter[str] = Counter()
    for measured in map(json.loads, measurements):
        bodies += measured["seconds"]
        owners.update(measured["owners"])
    print(f"the bodies alone, for each core: {bodies / machine.cores():.2f} s", file=sys.stderr)
    for owner, own_seconds in owners.most_common(8):
        print(f"  {own_seconds / owners.total():.1%} {owner}", file=sys.stderr)


def _check_agreement(label: str, outcomes: dict[str, str], results: Path) -> None:
    for cell in load_results(results).cells:
        # A peer has no controls, so it cannot say what a failed one makes of the cell.
        if cell.verdict != "n/a" and not cell.signature.startswith("control"):
            expected = "passed" if cell.verdict == "pass" else "failed"
            if cell.verdict == "error" or outcomes.get(cell.id) != expected:
                sys.exit(f"{cell.id} is {cell.verdict} for us and {outcomes.get(cell.id)} under {label}.")


if __name__ == "__main__":
    main()
