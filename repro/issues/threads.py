"""An issue as its text: from a file, a notebook, standard input or GitHub."""

import os
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

lazy import nbformat

from repro.issues.paste import read_report
from repro.support.errors import UsageError
lazy from repro.issues import github

_ON_A_TRACKER = re.compile(
    r"(?:(?:https?://)?([^/]+\.[^/]+)/)?([\w.-]+/[\w.-]+)(?:#|/(?:issues|pull)/)(\d+)(?:[/#?].*)?"
)


@dataclass(frozen=True)
class Issue:
    name: str
    posts: tuple[str, ...]
    """The reporter's, in Markdown. The first starts with the title."""
    replies: tuple[str, ...] = ()
    """Other people's. Only their code is used."""
    report: str | None = None
    date: str = ""
    notebook: Path | None = None
    is_a_script: bool = False
    """It is all code, and has no symptom but a failure of the library."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.posts)


def report_in(text: str) -> str | None:
    """As `owner/repo#number`, if it names an issue on GitHub."""
    found = _ON_A_TRACKER.fullmatch(text.strip())
    if not found or Path(text).is_file():
        return None
    if found[1] and found[1].removeprefix("www.") not in ("github.com", server_name()):
        raise UsageError(f"{found[1]} is not GitHub. Save the issue's text in a file, and name that.")
    return f"{found[2]}#{found[3]}"


def server_name() -> str:
    return urlsplit(os.environ.get("GITHUB_SERVER_URL") or "//github.com").netloc


def read_issue(text: str) -> Issue:
    if report := report_in(text):
        thread = github.read_thread(report)
        own = [f"# {thread.title}\n\n{thread.body}", *(body for is_own, body in thread.comments if is_own)]
        replies = tuple(_unix(body) for is_own, body in thread.comments if not is_own)
        return Issue(report.partition("/")[2].replace("#", "-"), tuple(map(_unix, own)), replies, report, thread.date)
    content, path = _unix(read_report(text)), Path("issue" if text == "-" else text)
    if path.suffix.lower() == ".ipynb":
        return Issue(path.stem, (_from_notebook(content, path),), notebook=path.resolve())
    return Issue(path.stem, (content,))


def _unix(text: str) -> str:
    return "\n".join(text.removeprefix("\ufeff").splitlines())


def _from_notebook(content: str, path: Path) -> str:

    try:
        with warnings.catch_warnings(action="ignore"):
            cells = nbformat.reads(content, as_version=4).cells  # type: ignore[no-untyped-call]
        return "\n\n".join(part for cell in cells for part in _parts(cell))
    except (ValueError, nbformat.ValidationError, AttributeError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is not a notebook: {str(error)[:100]}. Save it again from Jupyter.") from error


def _parts(cell: dict[str, Any]) -> list[str]:
    """As Markdown. A cell of text is a plain paragraph, since code in it is not run."""
    if cell["cell_type"] != "code":
        return [" ".join(cell["source"].replace("`", "").split())]
    parts = [fenced(cell["source"], "python")]
    for output in cell.get("outputs", ()):
        if output["output_type"] == "error":
            parts.append(
                fenced("\n".join([*output["traceback"][:-1], f"{output['ename']}: {output['evalue']}"]), "log")
            )
        elif output.get("name") == "stdout":
            parts.append(fenced(output["text"], "log"))
    return parts


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
