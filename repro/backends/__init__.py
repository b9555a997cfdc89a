"""Backends start workers: on this machine, or in Docker."""

from repro.backends.protocol import Backend
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.errors import HarnessError, UsageError

NAMES = ("local", "docker")


def default_name() -> str:
    return "local" if machine.runs_stacks() else "docker"


def create(name: str | None, cache: Cache) -> Backend:
    if (name or default_name()) == "docker":
        from repro.backends.docker import DockerBackend

        return DockerBackend(cache)
    from repro.backends.local import LocalBackend

    return LocalBackend(cache)


def for_source(chosen: str | None, foreign: bool) -> str | None:
    """A stranger's code runs in Docker, unless the user has chosen otherwise."""
    if chosen or not foreign:
        return chosen
    try:
        create("docker", Cache()).check()
    except HarnessError as error:
        raise UsageError(
            "A pull request or URL is other people's code, so it runs in Docker, but no engine answers. "
            "Start Docker, or pass --backend=local if you trust the code."
        ) from error
    return "docker"
