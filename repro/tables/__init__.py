"""Results as tables: terminal, Markdown and HTML. Each is a pure function of `Results`."""

from pathlib import Path

from repro import files
from repro.results import Results
from repro.tables.comment import markdown
from repro.tables.layout import markdown_text
from repro.tables.page import html
from repro.tables.plain import terminal

__all__ = ["html", "markdown", "markdown_text", "terminal", "write_all"]


def write_all(results: Results, out: Path) -> None:
    files.write(out / "results.json", files.to_json(results))
    files.write(out / "table.md", markdown(results))
    files.write(out / "index.html", html(results))
