"""Backends start workers: on this machine, or in Docker."""

from repro import machine
from repro.backends.protocol import Backend
from repro.envs.cache import Cache

NAMES = ("local", "docker")


def default_name() -> str:
    return "local" if machine.runs_stacks() else "docker"


def create(name: str | None, cache: Cache) -> Backend:
    if (name or default_name()) == "docker":
        from repro.backends.docker import DockerBackend

        return DockerBackend(cache)
    from repro.backends.local import LocalBackend

    return LocalBackend(cache)
