"""`repro plan`: the jobs of a sharded run."""

from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.planning.selection import plan, shard

# GitHub's limit on the jobs of one matrix.
JOB_LIMIT = 256


@click.command("plan")
@click.option("--matrix", type=click.Choice(["core", "full"]), default="full", show_default=True)
@click.option("--shards", type=click.IntRange(1, JOB_LIMIT), metavar="N", help="Default: one job for each stack.")
@options.as_json
@click.pass_obj
def command(root: Path, matrix: str, shards: int | None, as_json: bool) -> int:
    """List jobs that together run each cell once. Pass a job's `argument` to `repro run`."""
    cells = plan(Catalogue(root), full=matrix == "full")
    if shards:
        parts = {f"--shard={number}/{shards}": shard(cells, number, shards) for number in range(1, shards + 1)}
    else:
        parts = {}
        for cell in cells:
            parts.setdefault(f"--stack={cell.environment.stack.name}", []).append(cell)
    if any(all(cell.inapplicable for cell in part) for part in parts.values()):
        raise click.UsageError("A job would have no cell to run. Choose fewer --shards.")
    jobs = [
        {"name": argument.partition("=")[2].replace("/", "-of-"), "argument": argument, "cells": len(part)}
        for argument, part in parts.items()
    ]
    options.show(as_json, {"include": jobs}, "\n".join(f"{job['argument']}  {job['cells']} cells" for job in jobs))
    return 0
