"""What the subcommands share: options, and the way that a result is shown."""

import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from repro.support import files, progress
from repro.support.text import without_credentials

as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
backend = click.option(
    "--backend",
    type=click.Choice(["local", "sandbox", "docker"]),
    help="Default: local on Linux x86-64. Docker elsewhere, and for a stranger's code; with no engine, sandbox.",
)
timeout = click.option(
    "--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS", help="The limit for each cell."
)
out = click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write results and tables here.")
source = click.option("--source", metavar="PATH_OR_URL", help="A checkout, or a repository's address.")
across = click.option("--across", metavar="REQ", multiple=True, help="The releases of a package, or of python.")
repeat = click.option(
    "--repeat", type=click.IntRange(1, 1000), default=1, metavar="N", help="Run the deciding cells at least N times."
)


def session(command: Callable[..., Any]) -> Callable[..., Any]:
    """The flags that say how a reproduction runs. They arrive as the fields of `session.Flags`."""
    path = click.Path(path_type=Path)
    flags = [
        click.option("--match", metavar="REGEX", help="The bug is a failure whose `Type: message` matches."),
        click.option("--with", "adds", metavar="REQ", multiple=True, help="Add a package, or choose its version."),
        click.option("--without", "hides", metavar="NAME", multiple=True, help="Hide a package."),
        click.option("--with-requirements", "freeze", type=path, metavar="FILE", help="A reporter's pip freeze."),
        click.option("--with-file", "listed", type=path, multiple=True, help="A file or folder that the script needs."),
        click.option("--python", metavar="X.Y", help="The interpreter."),
        click.option("--stack", metavar="NAME", help="Run on this stack; `repro doctor` lists them."),
        click.option(
            "--cuda", is_flag=True, help="Take the index's builds in place of CPU builds. They are several GB."
        ),
        backend,
        timeout,
        click.option("--fresh", is_flag=True, help="A new interpreter for each run, and no shortcut."),
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command


def command_line(ctx: click.Context, replaced: Mapping[str, object]) -> str:
    """The command that was given, with some values replaced, and without what only shapes its output."""
    words, arguments = ["repro"], []
    if ctx.parent and ctx.parent.get_parameter_source("catalogue") is click.core.ParameterSource.COMMANDLINE:
        words.append(f"--catalogue={ctx.parent.params['catalogue']}")
    words.append(str(ctx.info_name))
    for parameter in ctx.command.params:
        name = str(parameter.name)
        if name in replaced or ctx.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            given = replaced.get(name, ctx.params[name])
            for value in given if isinstance(given, tuple) else [given]:
                if isinstance(parameter, click.Argument):
                    arguments += [str(value)] if value else []
                elif name not in ("as_json", "out", "gate") and value is not None:
                    words.append(parameter.opts[0] if value is True else f"{parameter.opts[0]}={value}")
    return without_credentials(shlex.join([*words, *arguments]))


def show(as_json: bool, data: object, text: str) -> None:
    progress.clear()
    if as_json:
        click.echo(files.to_json(data).encode(), nl=False)
    else:
        click.echo(text)
