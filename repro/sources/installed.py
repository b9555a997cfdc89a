"""The versions that a user has: in an environment, or in a requirements file. Only metadata is read."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from repro.model.constraints import exact_version, parsed
from repro.packages.declarations import applying
from repro.sources.requirements import from_elsewhere, read_requirements
from repro.support.errors import UsageError

_METADATA = {".dist-info": "METADATA", ".egg-info": "PKG-INFO", ".egg": "EGG-INFO/PKG-INFO", ".egg-link": ""}
_SITES = ("lib/python*/site-packages", "lib64/python*/site-packages", "Lib/site-packages")
_BYTES_READ = 2**16
_CHECKOUT = "it comes from a checkout or an address, so its version proves nothing"


class Installed(NamedTuple):
    origin: str
    versions: dict[str, str]
    """Python's is its minor version."""
    vague: dict[str, str]
    """The packages that are there in no one release, each with the reason."""
    is_whole: bool
    """A package that it does not name is not installed."""


def in_file(path: Path, python: str | None) -> Installed:
    pins, others = read_requirements(path)
    python = python or next((exact_version(need) for need in map(parsed, pins) if need.name == "python"), None)
    found: dict[str, set[str]] = defaultdict(set)
    vague = {}
    for need in map(parsed, [*pins, *others]):
        # Markers about the machine cannot be settled from here, so only those about Python rule a line out.
        is_about_python = need.marker and not re.search("platform|os_name|extra", str(need.marker))
        if python and is_about_python and not any(applying([str(need)], _minor(python))):
            continue
        if version := exact_version(need):
            found[need.name].add(version)
        else:
            vague[need.name] = "the file gives no exact version"
    vague = {name: why for name, why in vague.items() if name not in found}
    vague |= dict.fromkeys(from_elsewhere(path), _CHECKOUT)
    return _installed(str(path), found, vague, python, is_whole=False)


def in_environment(names: Collection[str], python: str | None) -> Installed:
    """Of the active environment, or else of this interpreter. Only these names are looked for."""
    variable = next((name for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)), None)
    if variable:
        prefix = Path(os.environ[variable])
        sites = _sites_of(prefix)
        if not sites:
            raise UsageError(
                f"{variable} is {prefix}, which has no site-packages. Unset it, or name a requirements file."
            )
        python = python or _python_of(prefix, sites[0])
    else:
        prefix, sites = Path(sys.prefix), [Path(entry) for entry in sys.path if entry]
        python = python or "{}.{}".format(*sys.version_info)
    found: dict[str, set[str]] = defaultdict(set)
    vague: dict[str, str] = {}
    for site in sites:
        # What comes earlier on the path hides the rest.
        for name, entry in list(_entries(site, set(names) - found.keys() - vague.keys())):
            if _is_checkout(entry):
                vague[name] = _CHECKOUT
            elif version := re.search(r"(?m)^Version: *(\S+)", _head(entry / _METADATA[entry.suffix]) or _head(entry)):
                found[name].add(version[1])
            else:
                vague[name] = "its metadata gives no version"
    return _installed(str(prefix), found, vague, python, is_whole=True)


def _installed(
    origin: str, found: dict[str, set[str]], vague: dict[str, str], python: str | None, is_whole: bool
) -> Installed:
    several = {name: " and ".join(sorted(found[name])) for name in found if len(found[name]) > 1}
    vague = vague | {name: f"it is there as {listed}" for name, listed in several.items()}
    versions = {name: min(found[name]) for name in found if name not in vague}
    return Installed(origin, versions | ({"python": _minor(python)} if python else {}), vague, is_whole)


def _sites_of(prefix: Path) -> list[Path]:
    settings = _head(prefix / "pyvenv.cfg")
    home = re.search(r"(?m)^home *= *(.*\S)", settings)
    own = _sites_below([prefix])
    if own and home and re.search(r"(?mi)^include-system-site-packages *= *true", settings):
        base = Path(home[1])
        shared = _sites_below([base, base.parent])
        own += [site for site in shared if site.parent.name in (own[0].parent.name, "Lib")]
        own += [
            *base.parent.glob(f"local/lib/{own[0].parent.name}/dist-packages"),
            *base.parent.glob("lib/python3/dist-packages"),
        ]
    return own


def _sites_below(prefixes: Iterable[Path]) -> list[Path]:
    # conda links lib/python3.1 to lib/python3.10, and venv links lib64 to lib.
    found = (site.resolve() for prefix in prefixes for pattern in _SITES for site in sorted(prefix.glob(pattern)))
    return list(dict.fromkeys(found))


def _python_of(prefix: Path, site: Path) -> str | None:
    records = " ".join(record.name for record in prefix.glob("conda-meta/python-[0-9]*.json"))
    found = (
        re.search(r"(?m)^version(?:_info)? *= *(\d+\.\d+)", _head(prefix / "pyvenv.cfg"))
        or re.match(r"python-(\d+\.\d+)", records)
        or re.match(r"python(\d+\.\d+)", site.parent.name)
    )
    return found[1] if found else None


def _entries(site: Path, names: Collection[str]) -> Iterator[tuple[str, Path]]:
    with suppress(OSError):
        for entry in site.iterdir():
            # An egg-link keeps the hyphens of its name, and has no version.
            name = canonicalize_name(re.split(r"-(?=\d)", entry.stem)[0])
            if entry.suffix in _METADATA and name in names:
                yield name, entry


def _is_checkout(entry: Path) -> bool:
    if entry.suffix == ".egg-link" or (entry.suffix == ".egg-info" and not entry.parent.name.endswith("-packages")):
        return True
    # conda builds a release from a folder, and pip notes that folder.
    is_from_source = re.search(r'"(vcs|dir)_info"|/archive/', _head(entry / "direct_url.json"))
    return bool(is_from_source) and _head(entry / "INSTALLER").strip() != "conda"


def _head(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as content:
            return content.read(_BYTES_READ)
    except OSError:
        return ""


def _minor(python: str) -> str:
    return ".".join(python.split(".")[:2])
