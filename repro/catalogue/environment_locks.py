"""The locks of environments that no stack holds: those of a subject without stacks, or of a case that needs more."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from repro.model.artifacts import Artifact
from repro.support import files
from repro.support.errors import UsageError


class Resolved(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a resolution adds to a stack, or why it failed."""

    files: tuple[Artifact, ...] = ()
    conda: tuple[Artifact, ...] = ()
    """If it has CPU builds: all that the interpreter's prefix holds, in place of the stack's."""
    from_conda: dict[str, str] = {}
    asked_for: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    failure: str = ""
    lacking: str = ""
    """The package that has no file for this Python, if that is the failure."""
    was_costly: bool = False
    """It failed only after a build."""


class _LockFile(msgspec.Struct, forbid_unknown_fields=True):
    schema: int
    environments: dict[str, Resolved]


class EnvironmentLocks:
    def __init__(self, matrix_folder: Path, keep: Callable[[str], bool] | None = None) -> None:
        """With `keep`, it is being written: what is missing or not to be kept is resolved."""
        self.path = matrix_folder / "locks" / "environments.json"
        self._keep = keep
        self._locked = (
            files.load(self.path, _LockFile, "Delete it, and run `repro lock`.").environments
            if self.path.exists()
            else {}
        )
        self._used: dict[str, Resolved] = {}

    def get(self, key: str, resolve: Callable[[], Resolved]) -> Resolved:
        if key not in self._used:
            is_locked = key in self._locked and (self._keep is None or self._keep(key))
            if not is_locked and self._keep is None:
                raise UsageError(f"{self.path} has no environment for {key}. Run `repro lock`.")
            self._used[key] = self._locked[key] if is_locked else resolve()
        return self._used[key]

    def save(self) -> bool:
        """Write those that were asked for. False if that changes nothing."""
        if self._used == self._locked:
            return False
        files.write(self.path, files.to_json(_LockFile(files.SCHEMA, dict(sorted(self._used.items())))))
        return True
