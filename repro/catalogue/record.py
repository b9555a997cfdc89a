"""The record: the committed verdict of each cell. One file for each case, one line for each cell."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import cast, get_args

import msgspec

from repro.catalogue.inputs import Inputs
from repro.judging.expectation import Expectation
from repro.model.results import UNRECORDABLE, CellResult, Verdict
from repro.support import files
from repro.support.errors import UsageError

_FIX = "Restore the file from git, or delete it and run with --update."
_RECORDABLE = [verdict for verdict in get_args(Verdict) if verdict not in UNRECORDABLE]


class RecordFile(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    schema: int
    cells: dict[str, str]
    causes: dict[str, str] = {}
    """Of the cells that are `other` or `blocked`."""
    inputs: dict[str, str] = {}
    """For each group of cells, the digest of what their verdicts came from."""
    shams: str = ""
    """The digest of the case when it last withstood the sham fixes."""


class Record:
    def __init__(self, matrix_folder: Path) -> None:
        self._folder = matrix_folder / "record"
        self._cases: dict[str, RecordFile] = {}

    def expected(self, case: str, cell_id: str) -> Expectation | None:
        verdict, _, signature = self._read(case).cells.get(cell_id.removeprefix(case), "").partition(": ")
        return Expectation(cast(Verdict, verdict), signature) if verdict else None

    def cause(self, case: str, cell_id: str) -> str:
        return self._read(case).causes.get(cell_id.removeprefix(case), "")

    def came_from(self, case: str, inputs: Inputs) -> bool:
        return self._read(case).inputs.get(inputs.group) == inputs.digest

    def withstood_shams(self, case: str, digest: str) -> bool:
        return self._read(case).shams == digest

    def note_shams(self, case: str, digest: str) -> None:
        self._write(case, msgspec.structs.replace(self._read(case), shams=digest))

    def update(self, results: Iterable[CellResult], planned: Mapping[str, Inputs]) -> int:
        """Merge the results, and drop these cases' cells that no longer exist. Returns how many verdicts changed."""
        fresh: dict[str, dict[str, CellResult]] = defaultdict(dict)
        for result in results:
            if result.verdict not in UNRECORDABLE:
                fresh[result.case][result.id.removeprefix(result.case)] = result
        changed = 0
        for case, ran in fresh.items():
            before = self._read(case)
            own = {key.removeprefix(case): inputs for key, inputs in planned.items() if key.startswith(f"{case}[")}
            lines = {key: ": ".join(filter(None, (one.verdict, one.signature))) for key, one in ran.items()}
            cells, causes = (
                _ordered({key: text for key, text in merged.items() if key in own and text})
                for merged in (before.cells | lines, before.causes | {key: one.cause for key, one in ran.items()})
            )
            changed += len({key for key, _ in before.cells.items() ^ cells.items()})
            inputs = _ordered(_digests(before.inputs, own, ran))
            self._write(case, RecordFile(files.SCHEMA, cells, causes, inputs, before.shams))
        return changed

    def _write(self, case: str, content: RecordFile) -> None:
        if content != self._read(case):
            files.write(self._folder / f"{case}.json", files.to_json(content))
        self._cases[case] = content

    def _read(self, case: str) -> RecordFile:
        if case not in self._cases:
            path = self._folder / f"{case}.json"
            found = files.load(path, RecordFile, _FIX) if path.exists() else RecordFile(files.SCHEMA, {})
            for key, line in found.cells.items():
                if line.partition(": ")[0] not in _RECORDABLE:
                    raise UsageError(f"{path}: {key} has {line!r}, not one of {', '.join(_RECORDABLE)}. {_FIX}")
            self._cases[case] = found
        return self._cases[case]


def _digests(before: Mapping[str, str], planned: Mapping[str, Inputs], ran: Collection[str]) -> dict[str, str]:
    """A group of which only some cells ran on new inputs has verdicts of two origins, and so no digest."""
    groups: dict[Inputs, list[bool]] = defaultdict(list)
    for key, inputs in planned.items():
        groups[inputs].append(key in ran)
    found = {}
    for (group, digest), have_run in groups.items():
        if all(have_run):
            found[group] = digest
        elif group in before and (before[group] == digest or not any(have_run)):
            found[group] = before[group]
    return found


def _ordered(lines: Mapping[str, str]) -> dict[str, str]:
    return {key: lines[key] for key in sorted(lines, key=_natural)}


def _natural(key: str) -> list[str]:
    return [part.zfill(8) if part.isdigit() else part for part in re.split(r"(\d+)", key)]
