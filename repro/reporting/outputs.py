"""Writes results and tables to a folder, and replaces only what we wrote there ourselves."""

import re
from collections.abc import Collection
from pathlib import Path

from repro.model.results import Results
from repro.support import files
from repro.support.errors import UsageError
lazy from repro.reporting.comment import markdown
lazy from repro.reporting.page import html

TABLES = ("results.json", "table.md", "index.html")
COMMENT = "comment.md"
# What every release has put into each file, within its first bytes.
_OURS = {
    "results.json": r'\A\W*schema":\s*\d+,\s*"platform":\s*"[^"]*",\s*"cells":',
    "table.md": r"(?s)\b\d[\d,]*\s+cells?\s+on\s+[a-z]+\d*-\S.*\.\s*\Z",
    "index.html": r"(?s)\A\W*doctype html.*trusted-types-for 'script'.*<title>Am I affected\?</title>",
    COMMENT: r"\A\W*(closes|breaks|still-open|partial|cannot-tell|(not )?reproduced)\*\*: ",
}
_BYTES_READ = 2**17


def check_replaceable(out: Path, names: Collection[str] = TABLES) -> None:
    """To be called before the work starts."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is not a folder. Name another with --out.")
    for path in (out / name for name in names):
        if (path.is_symlink() or path.exists()) and not _is_ours(path):
            raise UsageError(
                f"{path} was not written by repro, so it is not replaced. Move it, or name another folder with --out."
            )


def write_all(results: Results, out: Path, comment: str = "") -> None:

    texts = dict(zip(TABLES, (files.to_json(results), markdown(results), html(results)), strict=True))
    texts |= {COMMENT: comment} if comment else {}
    check_replaceable(out, texts)
    for name, text in texts.items():
        files.write(out / name, text)


def _is_ours(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8", errors="replace") as content:
            return not path.is_symlink() and bool(re.search(_OURS[path.name], content.read(_BYTES_READ)))
    except OSError:
        return False
