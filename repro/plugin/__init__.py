"""The pytest plugin: options, and one object that is registered when a catalogue is among the arguments.

PYTEST_DONT_REWRITE"""

import argparse
import datetime
import os
import re
from collections.abc import Sequence
from pathlib import Path

import pytest

from repro.catalogue import is_catalogue
lazy from repro.plugin.session import register


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("repro", "reproducing reports").addoption
    add("--matrix", choices=("core", "full", "latest"), default="core", help="which cells to run (default: core)")
    add("--as-of", type=_day, metavar="DATE", help="with --matrix=latest: the releases of this day (default: today)")
    add("--pre", action="store_true", help="with --matrix=latest: pre-releases count too")
    add("--pins", metavar="RESULTS", help="with --matrix=latest: exactly the versions of that earlier run")
    add("--changed", action="store_true", help="only the cells whose inputs differ from those of their record")
    add("--unrecorded", action="store_true", help="only the cells that the record lacks")
    add("--cell", metavar="ID", help="only the cell with exactly this id")
    add("--stack", metavar="NAME", help="only the cells on this stack")
    add("--backend", choices=("local", "sandbox", "docker"), help="default: local on Linux x86-64, docker elsewhere")
    add("--source", metavar="PATH_OR_URL", help="run on a checkout in place of the releases")
    add("--ref", metavar="REF", help="the commit of --source (default: its working tree)")
    add("--repeat", type=_count, default=1, metavar="N", help="run each cell N times, in new interpreters")
    add("--fresh", action="store_true", help="a new interpreter for each cell, with no forking")
    add("--shard", type=_shard, metavar="K/N", help="only share K of N of the cells")
    add("--update", action="store_true", help="write the verdicts to the record")
    add("--out", default="results", metavar="DIR", help="where results and tables go (default: results)")
    add("--cell-timeout", type=_seconds, metavar="SECONDS", help="the limit for each cell (default: 60)")


def pytest_configure(config: pytest.Config) -> None:
    roots = catalogues_in(config.invocation_params.dir, config.args)
    if len(roots) > 1:
        raise pytest.UsageError("The arguments name two catalogues. Run one at a time.")
    if roots and not config.option.help:
        register(config, roots.pop())


def catalogues_in(folder: Path, arguments: Sequence[str]) -> set[Path]:
    paths = [Path(os.path.realpath(folder / argument.partition("::")[0])) for argument in arguments]
    found = ([one for one in (path, *path.parents) if is_catalogue(one)][:1] for path in paths)
    return {root for nearest in found for root in nearest}


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def _day(text: str) -> str:
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2024-06-17") from None


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d*)?", text) or not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not K/N with K from 1 to N, such as 2/4")
    return int(found[1]), int(found[2])
