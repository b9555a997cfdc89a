"""The two revisions that a command line names as a change."""

from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from repro.model.artifacts import Release
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.revision import Revision
from repro.packages import unpack
from repro.packages.archives import fetch
from repro.planning import releases
from repro.running.runner import Runner
from repro.sources import patches, pull_requests
from repro.sources.checkouts import Checkout
from repro.support.errors import HarnessError, UsageError


@dataclass(frozen=True)
class Change:
    base: Revision
    head: Revision
    caveat: str = ""
    """Why a head that still fails may not be the change's fault."""


def checkout_of(runner: Runner, location: str) -> Checkout:
    matrix = runner.catalogue.matrix
    return Checkout(runner.cache, location, {name: matrix.uses_declared(name) for name in matrix.subjects})


def of_commits(
    runner: Runner, checkout: Checkout, pull_request: int | None, base: str | None, head: str | None
) -> Change:
    if pull_request:
        base, head = pull_requests.base_and_head(runner.cache, checkout, pull_request, base)
    return Change(*checkout.revisions(base, head))  # type: ignore[arg-type]


def of_patch(runner: Runner, need: Requirement, patch: Path, constraints: Constraints) -> Change:
    newest = releases.admitted_releases(runner.catalogue.matrix, runner.cache, need)[-1]
    environment = runner.planner.environment(Revision.of_release(need.name, newest), constraints)
    if environment.refusal and environment.refusal.verdict == "error":
        raise HarnessError(environment.refusal.detail)
    if environment.library is None:
        why = environment.refusal.detail if environment.refusal else "it comes as a shared build"
        raise UsageError(
            f"{need.name} {newest.version} cannot be patched: {why}. Choose another release, or use --source."
        )
    file = runner.builder.wheel(environment.library, environment.stack.python)
    base = Revision.of_release(need.name, Release(newest.version, newest.date, (file,)))
    head, unbuilt = patches.patched(runner.cache, base, file, patch)
    caveat = f"The patch changes {', '.join(unbuilt)}, which only a build would apply. Use --source with a checkout."
    return Change(base, head, caveat if unbuilt else "")


def installed_code(runner: Runner, environment: Environment) -> object:
    """Equal for two environments in which no cell could behave differently."""
    library = environment.library and runner.builder.wheel(environment.library, environment.stack.python)
    code = library and runner.cache.remembered(
        ("code", library.sha256), str, lambda: unpack.code_digest(fetch(runner.cache, library))
    )
    return (
        code or environment.subject,
        environment.stack,
        frozenset((*environment.companions, *environment.dependencies)),
    )
