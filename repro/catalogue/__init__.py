"""A folder of cases, with its matrix, locks and record."""

import os
from pathlib import Path


def is_catalogue(folder: Path) -> bool:
    """Every pytest run beside us asks this, so it imports nothing else."""
    return os.path.isfile(folder / "matrix" / "matrix.toml")
