"""Gives public reports to `repro try`, with no flag, and counts those that are reproduced.

python -m benchmarks.issues --out=DIR [--texts=DIR] [--half=seen|unseen]

issues.csv lists the reports and their last outcomes. Whether one holds code that can run is model-labelled.
Each is read from GitHub, or from `owner+repo+number.md` below --texts. Each answer is kept in DIR, and no report is
tried twice.
"""

import csv
import json
import subprocess
import time
from pathlib import Path

import click

from benchmarks.timing import PROGRAMS

REPORTS = Path(__file__).with_name("issues.csv")


@click.command()
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--texts", type=click.Path(exists=True, path_type=Path))
@click.option("--half", type=click.Choice(["seen", "unseen"]))
def main(out: Path, texts: Path | None, half: str | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows = [row for row in csv.DictReader(REPORTS.read_text().splitlines()) if half in (None, row["half"])]
    for row in rows:
        name = row["report"].replace("/", "+").replace("#", "+")
        if not (path := out / f"{name}.json").exists():
            path.write_text(json.dumps(_tried(next(texts.rglob(f"{name}.md")) if texts else row["report"])))
        answer = json.loads(path.read_text())
        row["reproduced_on"] = answer["reproduced_on"]
        print(row["report"], row["can_run"], f"{answer['seconds']} s", answer["summary"]["reason"][:200], flush=True)
    for words, some in (
        ("all reports", rows),
        ("those that can run", [row for row in rows if row["can_run"] == "yes"]),
    ):
        print(f"reproduced {sum(bool(row['reproduced_on']) for row in some)} of {len(some)}: {words}")


def _tried(issue: Path | str) -> dict[str, object]:
    started = time.perf_counter()
    done = subprocess.run([PROGRAMS / "repro", "try", issue, "--json"], capture_output=True, text=True)
    refused = {"reproduced_on": None, "summary": {"reason": done.stderr.strip().rpartition("\n")[2]}}
    return (json.loads(done.stdout) if done.stdout else refused) | {"seconds": round(time.perf_counter() - started)}


if __name__ == "__main__":
    main()
