"""The `repro` command. Each subcommand is imported only when it is called, which keeps the start quick."""

import gc
import importlib
import io
import signal
import sys
from pathlib import Path

import click

from repro.support import progress
from repro.support.errors import ReproError, near_matches

INTERRUPTED = 130
COMMANDS = {
    "run": "Run the matrix and print the table.",
    "check": "Does this change close the report?",
    "comment": "Show or post the answer of an earlier check or try.",
    "try": "Reproduce an issue, or run a script, test or case on every release.",
    "bisect": "Find the release or commit where a verdict changes.",
    "new": "Write a case for an issue or a script, and run it.",
    "sham": "Try sham fixes on the cases.",
    "triage": "Identify a pasted report.",
    "affected": "List the recorded bugs of an environment or a requirements file.",
    "report": "Merge results and write the tables.",
    "table": "Print the record as Markdown, or update it in files.",
    "shell": "Open a shell in a cell's environment.",
    "list": "List the cases.",
    "plan": "List the jobs of a sharded run.",
    "releases": "List releases that the matrix lacks, or add them.",
    "lock": "Lock stacks and subjects.",
    "doctor": "Say what this machine can run.",
    "cache": "Show or prune the cache.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(f"There is no command {cmd_name}.{near_matches(cmd_name, list(COMMANDS))}")
        module = "try_" if cmd_name == "try" else cmd_name
        # Imports make no garbage, and looking for it among them would slow every later collection too.
        gc.disable()
        command: click.Command = importlib.import_module(f"repro.cli.{module}").command
        gc.freeze()
        gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--catalogue",
    type=click.Path(path_type=Path),
    default=Path(__file__).parents[1],
    envvar="REPRO_CATALOGUE",
    metavar="DIR",
    help="A folder with your own cases/ and matrix/.",
)
@click.version_option(package_name="rl-repro")
@click.pass_context
def repro(ctx: click.Context, catalogue: Path) -> None:
    """Reproduce bug reports on the real old releases.

    Exit codes: 0 yes or done, 1 no, 2 wrong usage, 3 cannot tell."""
    ctx.obj = catalogue


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(repro(prog_name="repro", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _leave(f"{error.format_message()} See --help.", 2)
    except ReproError as error:
        _leave(str(error), error.exit_code)
    except click.Abort:
        _leave("Interrupted.", INTERRUPTED)
    except Exception:
        # Python's own status would be 1, which here is the answer "no".
        sys.excepthook(*sys.exc_info())
        _leave("This is a fault in rl-repro. Please report it with the traceback above.", ReproError.exit_code)


def _leave(message: str, code: int) -> None:
    progress.say(message)
    sys.exit(code)
