"""Runs the programs that build things."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from repro.support.errors import HarnessError
from repro.support.text import one_line, without_credentials
lazy from repro.worker.processes import die_with_parent


class ProgramFailed(HarnessError):
    def __init__(self, message: str, stderr: str) -> None:
        super().__init__(message)
        self.stderr = stderr


def run(
    command: Sequence[str | Path], doing: str, advice: str, env: Mapping[str, str] | None = None, stdin: str = ""
) -> str:
    try:
        done = subprocess.run(
            command,
            input=stdin,
            env=env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            preexec_fn=_bound_to_us(),
        )
    except OSError as error:
        raise HarnessError(f"Cannot {doing}: {command[0]}: {error.strerror}. {advice}") from error
    if done.returncode:
        cause = one_line(without_credentials(done.stderr))[-500:] or f"exit status {done.returncode}"
        raise ProgramFailed(f"Cannot {doing}: {cause.rstrip('.')}. {advice}", done.stderr)
    return done.stdout


def _bound_to_us() -> Callable[[], None] | None:
    """The child of a killed run must not go on writing to a folder that the next run rebuilds."""
    if sys.platform != "linux":
        return None

    return die_with_parent
