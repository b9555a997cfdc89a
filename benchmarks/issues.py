"""Gives public reports to `repro try`, with no flag, and counts those that are reproduced.

python -m benchmarks.issues --out=DIR [--texts=DIR] [--set=N]

issues.csv lists the reports and their last outcomes. Whether one can run, and its symptom, are model-labelled.
Each is read from GitHub, or from `owner+repo+number.md` below --texts. A text whose day is listed is served on loopback
as GitHub would serve it. Each answer is kept in DIR, and no report is tried twice.
"""

import csv
import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import click

from benchmarks.timing import PROGRAMS

REPORTS = Path(__file__).with_name("issues.csv")


@click.command()
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--texts", type=click.Path(exists=True, path_type=Path))
@click.option("--set", "chosen", metavar="N", help="Only the reports of this set.")
def main(out: Path, texts: Path | None, chosen: str | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows = [row for row in csv.DictReader(REPORTS.read_text().splitlines()) if chosen in (None, row["set"])]
    for row in rows:
        name = row["report"].replace("/", "+").replace("#", "+")
        if not (path := out / f"{name}.json").exists():
            text = next(texts.rglob(f"{name}.md")) if texts else None
            path.write_text(json.dumps(_served(row, text) if text and row["opened"] else _tried(text or row["report"])))
        answer = json.loads(path.read_text())
        row["reproduced_on"] = answer["reproduced_on"]
        print(row["report"], row["can_run"], f"{answer['seconds']} s", answer["summary"]["reason"][:200], flush=True)
    for words, some in (
        ("all reports", rows),
        ("those that can run", [row for row in rows if row["can_run"] == "yes"]),
    ):
        print(f"reproduced {sum(bool(row['reproduced_on']) for row in some)} of {len(some)}: {words}")


def _served(row: dict[str, str], text: Path) -> dict[str, object]:
    title, _, body = text.read_text().removeprefix("# ").partition("\n")
    issue = {"title": title, "body": body, "user": {"login": "reporter"}, "created_at": f"{row['opened']}T12:00:00Z"}

    class Tracker(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps([] if "/comments" in self.path else issue).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Tracker) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}", "GITHUB_TOKEN": "", "GH_TOKEN": ""}
        # Under its own number, a report that has a case would run that case.
        answer = _tried(f"{row['report'].partition('#')[0]}#0", **settings)
        server.shutdown()
    return answer


def _tried(issue: Path | str, **settings: str) -> dict[str, object]:
    started, command = time.perf_counter(), [str(PROGRAMS / "repro"), "try", str(issue), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    refused = {"reproduced_on": None, "summary": {"reason": done.stderr.strip().rpartition("\n")[2]}}
    return (json.loads(done.stdout) if done.stdout else refused) | {"seconds": round(time.perf_counter() - started)}


if __name__ == "__main__":
    main()
