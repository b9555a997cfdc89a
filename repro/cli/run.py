"""`repro run`: pytest on the catalogue, from any folder, whatever settings that folder has."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click
import pytest

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.model.results import Results


class Listener:
    results: Results | None = None

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.results = getattr(config.pluginmanager.get_plugin("repro-reporter"), "results", None)


@click.command("run", context_settings={"ignore_unknown_options": True})
@click.option("--out", default="results", metavar="DIR", show_default=True, help="Where results and tables go.")
@options.source
@options.timeout
@options.as_json
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_obj
def command(
    root: Path, out: str, source: str | None, timeout: float | None, as_json: bool, arguments: tuple[str, ...]
) -> int:
    """Run the matrix and print the table. It takes the options of `pytest repro/`:

    \b
    --matrix=core|full  --stack=NAME  --backend=NAME  --ref=REF
    --repeat=N  --fresh  --shard=K/N  --update, and pytest's -k, -x, -n, --lf, --junitxml
    """
    root = Catalogue(root).root
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    # No conftest.py, settings file or plugin of the user's folder, or of a --source, is ever loaded.
    isolated = ["--noconftest", "-c", os.devnull, f"--rootdir={root}", "--disable-plugin-autoload", "--assert=plain"]
    ours = ["-p", "repro.plugin", "-p", "xdist.plugin", "-o", f"cache_dir={Path(out).resolve() / '.pytest_cache'}"]
    ours += ["--no-header", f"--out={out}", *([f"--cell-timeout={timeout:f}"] if timeout else [])]
    # It collects garbage several times at the end, to find faults in tests. No cell runs in this process.
    ours += ["-p", "no:unraisableexception"]
    # In any other form, pytest would take the source for a folder of tests.
    ours += [f"--source={source}"] if source else []
    listener = Listener()
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        status = pytest.main([*isolated, *ours, str(root / "cases"), *arguments], plugins=[listener])
    results = listener.results
    if as_json and results:
        options.show(as_json, results, "")
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        return 2
    if status == pytest.ExitCode.OK:
        return 0
    differs = results and any(cell.surprising and cell.verdict != "error" for cell in results.cells)
    return 1 if differs else 3
