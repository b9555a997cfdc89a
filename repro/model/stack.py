"""A stack: an interpreter and the heavy packages that many environments share."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from packaging.utils import canonicalize_name

from repro.model.artifacts import Artifact


@dataclass(frozen=True, eq=False)
class Stack:
    name: str
    python: str
    conda: tuple[Artifact, ...]
    pypi: tuple[Artifact, ...] = ()
    preload: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    date: str = ""
    pypi_names: Mapping[str, str] = field(default_factory=dict)
    """For a conda package that PyPI knows under another name, that name."""
    compilers: bool = False
    """In Docker, its image has a C and C++ compiler."""

    @cached_property
    def versions(self) -> dict[str, str]:
        """Python, and each Python package by its name on PyPI."""
        from_conda = {
            self.pypi_names.get(package.name) or canonicalize_name(package.name): package.version
            for package in self.conda
            if package.name == "python" or "py" in package.file.rpartition("-")[2]
        }
        return {"python": self.python} | from_conda | {package.name: package.version for package in self.pypi}

    def environment(self, programs: str, import_path: str) -> dict[str, str]:
        """All that a worker's environment holds. Nothing else of the user's reaches a cell."""
        return {
            # Old OpenBLAS builds miscompute on some processors without their settings.
            **{key: value for key, value in os.environ.items() if key.startswith("OPENBLAS_")},
            # Cells run side by side, one on each core, and a thread pool would not survive the fork.
            **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            "PATH": f"{programs}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "PYTHONPATH": import_path,
            "PYTHONHASHSEED": "0",
            "PYTHONNOUSERSITE": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUNBUFFERED": "1",
            **self.env,
        }

    @property
    def import_check(self) -> str:
        """Code that fails if the stack cannot work on this machine."""
        return "; ".join(f"import {module}" for module in ("sys", *self.preload))


def site_of(python: str) -> str:
    """Where packages lie below a prefix."""
    return f"lib/python{python}/site-packages"
