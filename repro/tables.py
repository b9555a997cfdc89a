"""For your own Markdown: see docs/tables.md."""

from repro.reporting.layout import markdown_text

__all__ = ["markdown_text"]
