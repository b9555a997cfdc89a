"""`try` on ten releases of Gymnasium from an empty cache, against `uv run` on the same Pythons and days.

python -m benchmarks.first_answer --json

uv gets the Pythons ready-made, so we are timed twice: with nothing at all, and with just those. uv is timed twice
too: as it is, and compiling what it installs, as pip and we do.
"""

import json
import os
import shutil
import tempfile
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.questions import QUESTIONS
from benchmarks.timing import PROGRAMS, run, seconds
from repro.catalogue.cases import Catalogue
from repro.packages import index, install
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.parallel import in_parallel

ACROSS = "gymnasium>=0.28.1,<=1.2.3"


@click.command()
@click.option("--json", "as_json", is_flag=True)
def main(as_json: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, cache, cells = Path(name), Cache(Path(name, "cache")), list[dict[str, Any]]()
        (script := folder / "script/bug.py").parent.mkdir()
        script.write_text(QUESTIONS["neither"].script)

        def ours() -> None:
            command: list[str | Path] = [PROGRAMS / "repro", "try", script, f"--across={ACROSS}", "--json"]
            cells[:] = json.loads(run(command, folder, {"REPRO_CACHE": str(cache.root.parent)}))["cells"]

        times = {"ours": seconds("ours", ours)}
        for kind in ("archives", "facts", "layers", "tools"):
            shutil.rmtree(cache.root / kind)
        times["ours_with_pythons"] = seconds("ours, with the Pythons", ours)
        days = {release.version: release.date for release in index.recent_releases(cache, "gymnasium")}
        pythons = {
            cell["stack"]: install.stack_python(cache, Catalogue().matrix.stack(cell["stack"])) for cell in cells
        }

        def peer(label: str, cell: dict[str, Any]) -> None:
            version = cell["subject"]["id"]
            day = date.fromisoformat(days[version]) + timedelta(days=1)
            options = [f"--python={pythons[cell['stack']].resolve()}", f"--exclude-newer={day}", "--no-project"]
            options += ["--compile-bytecode"] if label == "uv_with_bytecode" else []
            variables = {"UV_CACHE_DIR": os.fspath(folder / label), "UV_DEFAULT_INDEX": index.index_url()}
            agreeing = (int(cell["verdict"] != "pass"),)
            run([PROGRAMS / "uv", "run", *options, f"--with=gymnasium=={version}", script], folder, variables, agreeing)

        for label in ("uv", "uv_with_bytecode"):
            times[label] = seconds(label, partial(in_parallel, partial(peer, label), cells, machine.cores()))
    figures = {key: round(value, 2) for key, value in times.items()} | {"releases": len(cells)}
    click.echo(json.dumps(figures) if as_json else "\n".join(f"{key}: {value}" for key, value in figures.items()))


if __name__ == "__main__":
    main()
