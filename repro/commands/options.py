"""What the subcommands share: options, and the way that a result is shown."""

from pathlib import Path

import click

from repro import files

as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
backend = click.option(
    "--backend", type=click.Choice(["local", "docker"]), help="Default: local on Linux x86-64, docker elsewhere."
)
stack = click.option("--stack", metavar="NAME", help="Run on this stack; `repro doctor` lists them.")
timeout = click.option(
    "--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS", help="The limit for each cell."
)
out = click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write results and tables here.")


def show(as_json: bool, data: object, text: str) -> None:
    if as_json:
        click.echo(files.to_json(data).encode(), nl=False)
    else:
        click.echo(text)
