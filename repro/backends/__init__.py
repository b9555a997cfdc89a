"""Backends start workers: on this machine, in a sandbox on it, or in Docker."""

from contextlib import suppress

from repro.backends.protocol import Backend
from repro.packages.cache import Cache
from repro.support import machine
from repro.support.errors import HarnessError, UsageError
lazy from repro.backends.docker import DockerBackend
lazy from repro.backends.local import LocalBackend
lazy from repro.backends.sandbox import SandboxBackend

NAMES = ("local", "sandbox", "docker")


def default_name() -> str:
    return "local" if machine.runs_stacks() else "docker"


def create(name: str | None, cache: Cache) -> Backend:
    if (name or default_name()) == "docker":
        return DockerBackend(cache)
    if name == "sandbox":
        return SandboxBackend(cache)

    return LocalBackend(cache)


def for_source(chosen: str | None, foreign: bool) -> str | None:
    """A stranger's code runs contained, unless the user has chosen otherwise."""
    if chosen or not foreign:
        return chosen
    cache = Cache()
    with suppress(HarnessError):
        create("docker", cache).check()
        return "docker"
    try:
        with cache.leased():
            create("sandbox", cache).check()
    except HarnessError as error:
        raise UsageError(
            "This is other people's code, so it runs contained. But no Docker engine answers, and there is no sandbox "
            f"({str(error).removesuffix('. Use --backend=docker.')}). "
            "Start Docker, or pass --backend=local if you trust the code."
        ) from error
    return "sandbox"
