"""`repro run`: pytest on the catalogue, from any folder, whatever settings that folder has."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click
import pytest

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.model.results import Results

_NO_SETTINGS = Path(__file__).with_name("run.ini")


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
    --matrix=core|full|latest  --cell=ID  --stack=NAME  --backend=NAME  --ref=REF
    --as-of=DATE  --pre  --pins=RESULTS  --changed  --unrecorded
    --repeat=N  --fresh  --shard=K/N  --update, and pytest's -k, -x, -n, --lf, --junitxml
    """
    # In any other form, pytest would take the source for a folder of tests.
    flags = [*([f"--cell-timeout={timeout:f}"] if timeout else []), *([f"--source={source}"] if source else [])]
    code, results = run_pytest(root, out, [*flags, *arguments], is_quiet=as_json)
    if as_json and results:
        options.show(as_json, results, "")
    return code


def run_pytest(root: Path, out: str, arguments: Sequence[str], is_quiet: bool) -> tuple[int, Results | None]:
    """Our exit code and the results. With `is_quiet`, pytest writes to standard error."""
    root = Catalogue(root).root
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    # No conftest.py, settings file or plugin of the user's folder, or of a --source, is ever loaded.
    isolated = [
        "--noconftest",
        "-c",
        str(_NO_SETTINGS),
        f"--rootdir={root}",
        "--disable-plugin-autoload",
        "--assert=plain",
    ]
    ours = ["-p", "repro.plugin", "-p", "xdist.plugin", "-o", f"cache_dir={Path(out).resolve() / '.pytest_cache'}"]
    ours += ["--no-header", f"--out={out}"]
    # It collects garbage several times at the end, to find faults in tests. No cell runs in this process.
    ours += ["-p", "no:unraisableexception"]
    listener = Listener()
    with redirect_stdout(sys.stderr if is_quiet else sys.stdout):
        status = pytest.main([*isolated, *ours, str(root / "cases"), *arguments], plugins=[listener])
    results = listener.results
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED):
        return 2, results
    differs = results and any(cell.surprising and cell.verdict != "error" for cell in results.cells)
    return 0 if status == pytest.ExitCode.OK else 1 if differs else 3, results
