"""Turns the flags that `try`, `check` and `bisect` share into a runner, constraints and a reproduction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from repro import backends
from repro.catalogue.cases import Catalogue
from repro.model.constraints import Constraints
from repro.planning.releases import admitted_releases
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources.requirements import read_requirements, requirement
from repro.sources.script_files import Trust
from repro.support.errors import UsageError
from repro.workflows.reproductions import Named, is_issue, read_reproduction


@dataclass(frozen=True, kw_only=True)
class Flags:
    match: str | None
    adds: Sequence[str]
    hides: Sequence[str]
    freeze: Path | None
    listed: Sequence[Path]
    python: str | None
    stack: str | None
    cuda: bool
    backend: str | None
    timeout: float | None
    fresh: bool


@dataclass(frozen=True)
class Session:
    runner: Runner
    constraints: Constraints
    flags: Flags
    trust: Trust

    def reproduction(self, text: str) -> Named:
        return read_reproduction(self.runner, text, self.flags.match, self.flags.listed, self.trust)


@contextmanager
def opened(root: Path, flags: Flags, reproduction: str | None, foreign: bool = False) -> Iterator[Session]:
    """`foreign` says that the library is a stranger's code."""
    catalogue = Catalogue(root)
    foreign = foreign or is_issue(catalogue, reproduction or "")
    constraints = _constraints(catalogue, flags)
    backend = backends.for_source(flags.backend, foreign)
    with Runner(catalogue, Options(backend, flags.timeout, fresh=flags.fresh)) as runner, runner.cache.leased():
        runner.backend.check()
        for text in flags.adds:
            admitted_releases(catalogue.matrix, runner.cache, requirement(text, "--with"))
        trust = Trust.FOREIGN if foreign else Trust.LOCAL if runner.backend.name == "local" else Trust.CONTAINED
        yield Session(runner, constraints, flags, trust)


def _constraints(catalogue: Catalogue, flags: Flags) -> Constraints:
    matrix, python, stack = catalogue.matrix, flags.python, flags.stack
    if python and python not in matrix.bare_stacks:
        raise UsageError(f"There is no Python {python}. Choose from {', '.join(matrix.bare_stacks)}.")
    if stack and python not in (None, matrix.stack(stack).python):
        raise UsageError(f"The stack {stack} has Python {matrix.stack(stack).python}. Leave out --python or --stack.")
    frozen, listed = read_requirements(flags.freeze) if flags.freeze else ([], [])
    return Constraints(
        pythons=f"=={python}.*" if python else "",
        stack=stack and matrix.stack(stack).name,
        flags=(*(str(requirement(text, "--with")) for text in flags.adds), *listed),
        frozen=tuple(frozen),
        hides=tuple(dict.fromkeys(spelling for name in flags.hides for spelling in (canonicalize_name(name), name))),
        cuda=flags.cuda,
    )
