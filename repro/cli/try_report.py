"""`repro try` for an issue or a case: where it is reproduced, and which release fixed it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from packaging.requirements import Requirement

from repro.cli import options
from repro.cli.session import Session
from repro.reporting import answer, outputs, plain
from repro.reporting.issue_summary import summary_of
from repro.sources.requirements import requirement
from repro.workflows.following import Followed, follow, of_every_release
from repro.workflows.named_issue import NamedIssue
from repro.workflows.reproductions import Named, NamedCases
from repro.workflows.try_ import try_across


def answered(
    opened: Session, named: Named, across: Sequence[Requirement], command: str, out: Path | None, as_json: bool
) -> int:
    if isinstance(named, NamedIssue):
        followed = follow(named.reading, across, opened.constraints)
        code = _show(followed, command, out, as_json, with_table=bool(across))
        # A notebook that is run across releases is a script, for which every verdict is an answer.
        return 0 if across and named.reading.issue.notebook and followed.results.cells else code
    assert isinstance(named, NamedCases)
    case = named.about(named.library)
    tried = try_across(opened.runner, case, [requirement(named.library, "the case")], opened.constraints)
    followed = of_every_release(named.library, tried, case.info.reporter.get(named.library))
    return _show(followed, command, out, as_json, with_table=True)


def _show(found: Followed, command: str, out: Path | None, as_json: bool, with_table: bool) -> int:
    summary = summary_of(found, command)
    comment = answer.comment(summary)
    if out:
        outputs.write_all(found.results, out, comment)
    keys = ("library", "reproduced_on", "fixed_in", "newest", "questions", "printed", "culprits")
    data = msgspec.structs.asdict(found.results) | {key: getattr(found, key) for key in keys}
    data |= {"script": found.draft and found.draft.code, "edits": found.draft.edits if found.draft else []}
    tables = [plain.with_stacks(found.results)] if with_table and found.results.cells and not as_json else []
    options.show(
        as_json, data | {"summary": summary, "comment": comment}, "\n\n".join([*tables, answer.terminal(summary)])
    )
    return 0 if found.reproduced_on else 3
