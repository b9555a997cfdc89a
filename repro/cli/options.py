"""What the subcommands share: options, and the way that a result is shown."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from repro.support import files

as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
backend = click.option(
    "--backend", type=click.Choice(["local", "docker"]), help="Default: local on Linux x86-64, docker elsewhere."
)
stack = click.option("--stack", metavar="NAME", help="Run on this stack; `repro doctor` lists them.")
timeout = click.option(
    "--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS", help="The limit for each cell."
)
out = click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write results and tables here.")
source = click.option("--source", metavar="PATH_OR_URL", help="A checkout, or a repository's address.")
across = click.option("--across", metavar="REQ", multiple=True, help="The releases of a package, or of python.")
match = click.option("--match", metavar="REGEX", help="Only a failure whose `Type: message` matches is `bug`.")


def environment(command: Callable[..., Any]) -> Callable[..., Any]:
    """The flags that say where a script runs. They arrive as `backend`, `timeout` and those of `wishes.from_flags`."""
    flags = [
        click.option("--with", "adds", metavar="REQ", multiple=True, help="Add or replace a package."),
        click.option("--without", "hides", metavar="NAME", multiple=True, help="Hide a package."),
        click.option("--with-requirements", "freeze", type=click.Path(path_type=Path), help="A reporter's pip freeze."),
        click.option("--python", metavar="X.Y", help="The interpreter."),
        stack,
        backend,
        timeout,
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command


def show(as_json: bool, data: object, text: str) -> None:
    if as_json:
        click.echo(files.to_json(data).encode(), nl=False)
    else:
        click.echo(text)
