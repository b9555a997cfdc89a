"""A job's folder: what is put there before the cell starts, and what is taken from it afterwards."""

import base64
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Dict, Tuple

from repro.worker.environments import SITE

Stamps = Dict[Path, Tuple[int, int]]


def prepare(folder: Path, job: Dict[str, Any]) -> Stamps:
    """Returns the state of the files that the cell starts with."""
    work = folder / "work"
    for name in ("work", "home", "tmp"):
        (folder / name).mkdir(parents=True)
    for place, _, names in os.walk(job["folder"]) if job["folder"] else []:
        target = work / os.path.relpath(place, job["folder"])
        target.mkdir(exist_ok=True)
        for name in names:
            shutil.copy(os.path.join(place, name), str(target))
    current = work / os.path.dirname(job["script"])
    # The script may lie in a checkout of the very library that is under test.
    for module in job["subject_modules"]:
        remove(current / module)
        if current / (module + ".py") != work / job["script"]:
            remove(current / (module + ".py"))
        for layer in job["layers"] if job["is_suite"] else []:
            _link_data(Path(layer, SITE, module), current / module)
    write_files(current, job.pop("files"))
    return _stamps(current) if job["writes"] else {}


def write_files(folder: Path, files: Dict[str, str]) -> None:
    """Those that a writer left."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(base64.b64decode(content))


def written(folder: Path, job: Dict[str, Any], before: Stamps) -> Dict[str, str]:
    current = folder / "work" / os.path.dirname(job["script"]) / job["kept_folder"]
    new = {path: stamp for path, stamp in _stamps(current).items() if before.get(path) != stamp}
    if sum(size for size, _ in new.values()) > job["kept_limit"]:
        raise ValueError("the cell left more than {} MiB of files".format(job["kept_limit"] >> 20))
    return {str(path.relative_to(current)): base64.b64encode(path.read_bytes()).decode() for path in new}


def remove(path: Path) -> None:
    """Also what was made read-only."""
    with suppress(OSError):
        path.unlink()
    shutil.rmtree(str(path), ignore_errors=True)
    for place, names, _ in os.walk(str(path)):
        for folder in [place, *(os.path.join(place, name) for name in names)]:
            if not os.path.islink(folder):
                with suppress(OSError):
                    os.chmod(folder, 0o700)
    shutil.rmtree(str(path), ignore_errors=True)


def _link_data(package: Path, target: Path) -> None:
    """Tests open the library's data files by their paths in the repository."""
    for place, _, names in os.walk(str(package)):
        folder = target / os.path.relpath(place, str(package))
        for name in names:
            if not name.endswith((".py", ".pyc", ".so")) and not (folder / name).exists():
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).symlink_to(Path(place, name))


def _stamps(folder: Path) -> Stamps:
    stats = {path: path.stat() for path in folder.rglob("*") if path.is_file()}
    return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}
