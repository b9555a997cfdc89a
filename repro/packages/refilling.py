"""Makes a commit's wheel out of an earlier commit's, where the two differ only in files that the build just copies."""

import ast
import hashlib
import posixpath
import re
import warnings
from collections.abc import Mapping

from repro.packages.layout import library_layout, under
from repro.support.standard_library import STANDARD_MODULES

Files = Mapping[str, bytes]
_METADATA = re.compile(r"[^/]+\.dist-info/")
_VERSION_FILE = re.compile(r".*/_*version_*\.py")
_BUILD_SCRIPTS = re.compile(r"([^/]+/)?(setup|(hatch_|pdm_)?build)\.py")
_SETTINGS = re.compile(r"([^/]+/)?(pyproject\.toml|setup\.cfg)")
_OWN_HOOKS = re.compile(r"backend-path|cmdclass|hooks\.custom|poetry\.build\b|custom-hook")
_PROSE = re.compile(r"(?i)[^/]+\.(md|rst)")
_APART_FROM_THE_BUILD = re.compile(r"(\.github|tests?|testing|docs?|examples?|benchmarks?)/")


def build_inputs(project: Files) -> dict[str, str]:
    """Equal for two states of a project whose builds go the same way. A file that is only copied counts by its name."""
    root, packages = library_layout(project)
    named, runs_own_code = _what_the_build_reads(project)

    def is_only_copied(name: str) -> bool:
        if not (place := under(root, packages, name)):
            return bool(_PROSE.fullmatch(name))
        folder, _, stem = place.removesuffix(".py").removesuffix("/__init__").rpartition("/")
        # Some backends read the version from the top of a package without being told.
        return place.endswith(".py") and bool(folder) and stem not in named and not _VERSION_FILE.fullmatch(place)

    inputs = {}
    for name, content in project.items():
        if _APART_FROM_THE_BUILD.match(name) and not runs_own_code:
            inputs[posixpath.dirname(name)] = ""
        else:
            inputs[name] = "" if is_only_copied(name) and not runs_own_code else hashlib.sha256(content).hexdigest()
    return inputs


def is_refillable(wheel: Files, project: Files) -> bool:
    """Whether the build did no more than copy the library's files, and perhaps write its version."""
    root, packages = library_layout(project)
    return all(
        project.get(root + name) == content and under(root, packages, root + name)
        for name, content in wheel.items()
        if not _is_generated(name)
    )


def refilled(wheel: Files, project: Files) -> dict[str, bytes]:
    root, _ = library_layout(project)
    return {name: content if _is_generated(name) else project[root + name] for name, content in wheel.items()}


def _is_generated(name: str) -> bool:
    return bool(_METADATA.match(name) or _VERSION_FILE.fullmatch(name))


def _what_the_build_reads(project: Files) -> tuple[set[str], bool]:
    """The last parts of the paths and modules that its settings name; and whether it runs other code of the project."""
    texts = [content.decode(errors="replace") for name, content in project.items() if _SETTINGS.fullmatch(name)]
    imported: set[str] = set()
    for script in filter(_BUILD_SCRIPTS.fullmatch, project):
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(ast.walk(ast.parse(project[script])))
        except SyntaxError, ValueError, RecursionError:
            return set(), True
        texts += [str(node.value) for node in nodes if isinstance(node, ast.Constant) and "\n" not in str(node.value)]
        imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        imported |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    text = "\n".join(texts)
    local = {part.removesuffix(".py") for name in project if name.endswith(".py") for part in name.split("/")[:2]}
    own = {name.partition(".")[0] for name in imported} & (local - STANDARD_MODULES - {"versioneer"})
    return set(re.findall(r"(?<=[./])\w+|\w+(?=\.py\b)", text)), bool(own or _OWN_HOOKS.search(text))
