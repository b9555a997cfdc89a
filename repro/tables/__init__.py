"""Results as tables: terminal, Markdown and HTML."""

from pathlib import Path

from repro import files
from repro.results import Results
from repro.text import one_line


def terminal(results: Results) -> str:
    return "\n".join(one_line(f"{cell.id}  {cell.verdict}  {cell.signature} {cell.detail}") for cell in results.cells)


def markdown(results: Results) -> str:
    return f"```\n{terminal(results)}\n```\n"


def write_all(results: Results, out: Path) -> None:
    files.write(out / "results.json", files.to_json(results))
    files.write(out / "table.md", markdown(results))
