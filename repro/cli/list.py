"""`repro list`: the catalogue."""

from pathlib import Path

import click

from repro.catalogue.cases import Catalogue
from repro.cli import options
from repro.model.results import CaseInfo
from repro.support.text import inert


@click.command("list")
@options.as_json
@click.pass_obj
def command(root: Path, as_json: bool) -> int:
    """List the cases."""
    cases: dict[str, CaseInfo] = {}
    # Of a case's two forms, the distilled one is the one that runs without a source.
    for case in sorted(Catalogue(root).cases, key=lambda case: (case.path, case.declared.distilled)):
        cases[case.name] = case.info
    width = max(map(len, cases), default=0)
    lines = [
        f"{info.case:{width}}  {', '.join([info.report or '(no tracker)', *info.duplicates])}"
        f"{' (distilled)' * info.distilled}\n    {info.title}"
        for info in cases.values()
    ]
    options.show(as_json, {"cases": [*cases.values()]}, inert("\n".join(lines)))
    return 0
