"""The record: the committed verdict of each cell. One file for each case, one line for each cell."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import cast, get_args

import msgspec

from repro.judging.expectation import Expectation
from repro.model.results import UNRECORDABLE, CellResult, Verdict
from repro.support import files
from repro.support.errors import UsageError

_FIX = "Restore the file from git, or delete it and run with --update."
_RECORDABLE = [verdict for verdict in get_args(Verdict) if verdict not in UNRECORDABLE]


class RecordFile(msgspec.Struct, forbid_unknown_fields=True):
    schema: int
    cells: dict[str, str]


class Record:
    def __init__(self, matrix_folder: Path) -> None:
        self._folder = matrix_folder / "record"
        self._cases: dict[str, dict[str, str]] = {}

    def expected(self, case: str, cell_id: str) -> Expectation | None:
        if case not in self._cases:
            self._cases[case] = self._read(case)
        verdict, _, signature = self._cases[case].get(cell_id.removeprefix(case), "").partition(": ")
        return Expectation(cast(Verdict, verdict), signature) if verdict else None

    def update(self, results: Iterable[CellResult], planned_ids: Collection[str]) -> int:
        """Merge the results, and drop these cases' cells that no longer exist. Returns how many lines changed."""
        fresh: dict[str, dict[str, str]] = defaultdict(dict)
        for result in results:
            if result.verdict not in UNRECORDABLE:
                line = f"{result.verdict}: {result.signature}" if result.signature else result.verdict
                fresh[result.case][result.id.removeprefix(result.case)] = line
        changed = 0
        for case, lines in fresh.items():
            before = self._read(case)
            merged = {key: line for key, line in (before | lines).items() if case + key in planned_ids}
            changed += len({key for key, _ in before.items() ^ merged.items()})
            if merged != before:
                ordered = {key: merged[key] for key in sorted(merged, key=_natural)}
                files.write(self._folder / f"{case}.json", files.to_json(RecordFile(files.SCHEMA, ordered)))
            self._cases.pop(case, None)
        return changed

    def _read(self, case: str) -> dict[str, str]:
        path = self._folder / f"{case}.json"
        cells = files.load(path, RecordFile, _FIX).cells if path.exists() else {}
        for key, line in cells.items():
            if line.partition(": ")[0] not in _RECORDABLE:
                raise UsageError(f"{path}: {key} has {line!r}, not one of {', '.join(_RECORDABLE)}. {_FIX}")
        return cells


def _natural(key: str) -> list[str]:
    return [part.zfill(8) if part.isdigit() else part for part in re.split(r"(\d+)", key)]
