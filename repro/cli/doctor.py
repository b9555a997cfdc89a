"""`repro doctor`: what this machine can run."""

import shutil
from pathlib import Path

import click

from repro import backends
from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.errors import ReproError
from repro.support.text import inert

CORE_BYTES = 4 * 2**30


@click.command("doctor")
@options.backend
@options.as_json
@click.pass_obj
def command(root: Path, backend: str | None, as_json: bool) -> int:
    """Say what this machine can run. Exits 1 if the backend in use cannot work."""
    matrix, cache = Catalogue(root).matrix, Cache()
    stacks = [matrix.stack(name) for name in matrix.specs]
    default = backend or backends.default_name()
    problems: dict[str, str] = {}
    built: dict[str, list[str]] = {}
    for name in backends.NAMES:
        try:
            candidate = backends.create(name, cache)
            candidate.check()
            built[name] = [stack.name for stack in stacks if candidate.is_built(stack)]
            if name == default and candidate.lacks_avx():
                problems["avx"] = machine.NO_AVX
        except ReproError as error:
            problems[name] = str(error).replace("; `repro doctor` checks it", "")
    free = 0
    try:
        with cache.leased():
            free = shutil.disk_usage(cache.root).free
        if free < CORE_BYTES:
            problems["disk"] = "The core matrix needs about 4 GiB. Free space, or set REPRO_CACHE."
    except ReproError as error:
        problems["cache"] = str(error)
    if shutil.which("git") is None:
        problems["git"] = "Not found. Install it for --source and --patch."
    lines = [
        f"platform  {machine.platform_name()}, {machine.slots()} cells at a time",
        f"cache     {cache.root}, {free >> 30} GiB free",
        f"stacks    {' '.join(matrix.specs)}",
        f"backend   {default}",
        *(f"{name:9} works; built: {' '.join(names) or 'nothing yet'}" for name, names in built.items()),
        *(f"{name:9} {problem}" for name, problem in problems.items()),
    ]
    ready = not problems.keys() & {default, "cache"}
    found = {"platform": machine.platform_name(), "backend": default, "ready": ready, "stacks": [*matrix.specs]}
    options.show(as_json, found | {"built": built, "problems": problems}, inert("\n".join(lines)))
    return 0 if ready else 1
