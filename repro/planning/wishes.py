"""What the user's script and flags ask of an environment."""

import ast
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from repro.catalogue.cases import Case
from repro.catalogue.matrix import Matrix
from repro.support import files, progress
from repro.support.errors import UsageError, near_matches

SCRIPT_LIMIT = 2**20


@dataclass(frozen=True)
class Wishes:
    pythons: Sequence[str]
    """The interpreters that may be used."""
    stack: str | None = None
    packages: Sequence[Requirement] = ()
    frozen: dict[str, str] = field(default_factory=dict)
    hides: tuple[str, ...] = ()
    imports: frozenset[str] = frozenset()


def requirement(text: str, place: str) -> Requirement:
    try:
        parsed = Requirement(text)
    except InvalidRequirement:
        parsed = None
    if parsed is None or parsed.url:
        raise UsageError(f'{place}: {text!r} is not a requirement. Write it like "stable-baselines>=2.6".')
    parsed.name = canonicalize_name(parsed.name)
    return parsed


def from_flags(
    matrix: Matrix,
    stack: str | None,
    python: str | None,
    adds: Sequence[str],
    hides: Sequence[str],
    freeze: Path | None,
) -> Wishes:
    if python and python not in matrix.pythons:
        raise UsageError(f"There is no Python {python}. Choose from {', '.join(matrix.pythons)}.")
    if stack and python not in (None, matrix.stack(stack).python):
        raise UsageError(f"The stack {stack} has Python {matrix.stack(stack).python}. Leave out --python or --stack.")
    listed = _read_requirements(freeze) if freeze else []
    pins = {need.name: pin for need in listed if (pin := exact_version(need))}
    packages = [requirement(text, "--with") for text in adds] + [need for need in listed if need.name not in pins]
    return Wishes([python] if python else matrix.pythons, stack, packages, pins, tuple(hides))


def exact_version(need: Requirement) -> str | None:
    return next((spec.version for spec in need.specifier if spec.operator == "==" and "*" not in spec.version), None)


def for_case(wishes: Wishes, case: Case) -> Wishes:
    pythons = list(wishes.pythons)
    for need in case.needs[1:]:
        if need.name == "python":
            pythons = [python for python in pythons if need.specifier.contains(python)]
    overridden = {"python", *(need.name for need in wishes.packages)}
    needs = [need for need in case.needs[1:] if need.name not in overridden]
    imports = frozenset([case.library.replace("-", "_")])
    return replace(wishes, pythons=pythons, packages=[*wishes.packages, *needs], imports=imports)


def for_script(wishes: Wishes, path: Path, every_python: bool = False) -> Wishes:
    """Add what the script imports, and keep the interpreters whose grammar it fits. It is read, not run."""
    if not path.is_file():
        beside = [str(other) for other in path.parent.glob("*.py")]
        raise UsageError(f"There is no script {path}.{near_matches(str(path), beside) or ' Check the path.'}")
    if path.stat().st_size > SCRIPT_LIMIT:
        raise UsageError(f"{path} is larger than the limit of 1 MiB. Move its data to a file beside it.")
    trees, failure = {}, ""
    for python in wishes.pythons:
        try:
            with warnings.catch_warnings(action="ignore"):
                trees[python] = ast.parse(path.read_bytes(), feature_version=(3, int(python.partition(".")[2])))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            failure = f"{path}:{getattr(error, 'lineno', None) or 1}: {getattr(error, 'msg', error)}"
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Make it readable.") from error
    if not trees:
        raise UsageError(f"The script does not parse: {failure}. Correct it; it must be Python, saved as UTF-8.")
    names = set()
    for node in ast.walk(next(iter(trees.values()))):
        if isinstance(node, ast.Import):
            names |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module.partition(".")[0])
    foreign = {name for name in names if not (path.with_name(f"{name}.py").exists())}
    return replace(wishes, pythons=wishes.pythons if every_python else [*trees], imports=wishes.imports | foreign)


def checked_pattern(pattern: str | None) -> str | None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise UsageError(f"--match is not a regular expression: {error}. Escape its special characters.") from error
    return pattern


def _read_requirements(path: Path) -> list[Requirement]:
    needs = []
    for number, line in enumerate(files.read_text(path, SCRIPT_LIMIT).splitlines(), 1):
        text = line.partition("#")[0].strip()
        if text.startswith("-") or "@" in text:
            progress.say(f"{path}:{number} is left out: it names no release")
        elif text:
            needs.append(requirement(text, f"{path}:{number}"))
    return needs
