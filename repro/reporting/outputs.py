"""Results as tables: terminal, Markdown and HTML. Each is a pure function of `Results`."""

from pathlib import Path

from repro.model.results import Results
from repro.reporting.comment import markdown
from repro.reporting.layout import markdown_text
from repro.reporting.page import html
from repro.reporting.plain import terminal
from repro.support import files

__all__ = ["html", "markdown", "markdown_text", "terminal", "write_all"]


def write_all(results: Results, out: Path) -> None:
    files.write(out / "results.json", files.to_json(results))
    files.write(out / "table.md", markdown(results))
    files.write(out / "index.html", html(results))
