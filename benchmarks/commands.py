"""Times the commands, warm, on a small and a large input. Prints a table in Markdown.

python -m benchmarks.commands [--backend=NAME]... [COMMAND]...
"""

import json
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.history import write_history
from benchmarks.timing import PROGRAMS, run, seconds
from repro.catalogue.matrix import BUILT_IN
from repro.issues.paste import SIZE_LIMIT
from repro.sources.scripts import SCRIPT_LIMIT

EXAMPLES = Path(__file__).parents[1] / "docs/examples"
_CELL = "multidiscrete_comparison_raises[np-py3.13-gymnasium-0.29.1]"
_HEAVY_CELL = "pretrain_twice[tf1.15-stable-baselines-2.10.2-PPO2]"
_RELEASES = "np-py3.13-gymnasium-0.29.1 or np-py3.13-gymnasium-1.0.0"
_PATCH = "--- /dev/null\n+++ b/gymnasium/added.py\n@@ -0,0 +1 @@\n+ADDED = 1\n"
_COMMITS = "--base=first --head=main"
_GYMNASIUM_CASES = sorted(path.stem for path in (BUILT_IN / "cases/gymnasium").glob("[a-z]*.py"))


class Input(NamedTuple):
    words: str
    command: str


def _on_catalogues(command: str) -> tuple[Input, Input]:
    return Input("one case", f"--catalogue=own {command}"), Input("our catalogue", command)


RUNS_CELLS = [
    (
        Input("one cell", f"run -q --matrix=full --cell={_CELL}"),
        Input("two releases of Gymnasium", f"run -q --matrix=full -k '{_RELEASES}'"),
    ),
    (
        Input("1 release", "try close.py --across=stable-baselines==2.10.2"),
        Input("18 releases", "try close.py --across=stable-baselines>=2"),
    ),
    (
        Input("a script of 1 line", "try line.py --across=gymnasium==0.29.1"),
        Input("1 MiB", "try large/script.py --across=gymnasium==0.29.1"),
    ),
    (Input("an issue", "try issue.md"), Input("4 MiB", "try large/issue.md")),
    (
        Input("20 commits", f"bisect sums_bug.py --source=short {_COMMITS}"),
        Input("20,000 commits", f"bisect sums_bug.py --source=long {_COMMITS}"),
    ),
    (
        Input("a script, on 200 modules", f"check sums_bug.py --source=short {_COMMITS}"),
        Input("on 5,000", f"check sums_bug.py --source=wide {_COMMITS}"),
    ),
    (
        Input("a case", "--catalogue=own check --release=0.29.1 --patch=comment.patch own_case"),
        Input("with all of stable-baselines'", "check pretrain_twice --release=2.10.2 --patch=pretrain.patch"),
    ),
    (Input("an issue", "new issue.md"), Input("4 MiB", "new large/issue.md")),
    (
        Input("one case", "sham multidiscrete_comparison_raises"),
        Input("all of Gymnasium's", f"sham {' '.join(_GYMNASIUM_CASES)}"),
    ),
    (Input("on Gymnasium", f"shell {_CELL} -- true"), Input("on TensorFlow", f"shell {_HEAVY_CELL} -- true")),
]
RUNS_NOTHING = [
    (Input("an issue", "triage issue.md"), Input("4 MiB", "triage large/issue.md")),
    (Input("2 lines", "affected few.txt"), Input("50,000 lines", "affected large/many.txt")),
    (Input("an answer", "comment answer.json"), Input("one of 5,000 cells", "comment large/answer.json")),
    (
        Input("one library", "--catalogue=own lock --all"),
        Input("a TensorFlow stack", "--catalogue=built_in lock tf1.14"),
    ),
    *map(_on_catalogues, ("report --record --out=site", "table", "plan", "list", "releases", "doctor")),
    (Input("", "cache"),),
]


@click.command()
@click.argument("words", nargs=-1)
@click.option("--backend", "backends", multiple=True, default=["local"], show_default=True)
def main(words: Sequence[str], backends: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(EXAMPLES, name, dirs_exist_ok=True))
        _write_inputs(folder)
        click.echo(f"| command | small; large | {' | '.join(backends)} |\n|---|---|{'---|' * len(backends)}")
        for inputs in (*RUNS_CELLS, *RUNS_NOTHING):
            command = next(word for word in inputs[0].command.split() if not word.startswith("-"))
            if not words or command in words:
                flags = [f"{command} --backend={one}" for one in backends] if inputs in RUNS_CELLS else [command]
                lines = [[one.command.replace(command, flag, 1) for one in inputs] for flag in flags]
                times = ["; ".join(f"{_warm(line, folder):.1f}" for line in some) + " s" for some in lines]
                columns = [f"`{command}`", "; ".join(one.words for one in inputs), *times]
                click.echo(f"| {' | '.join(columns + [''] * (len(backends) - len(times)))} |")


def _write_inputs(folder: Path) -> None:
    write_history(folder / "short", 20)
    write_history(folder / "long", 20_000)
    write_history(folder / "wide", 20, modules=5000)
    for part in ("cases", "matrix"):
        shutil.copytree(BUILT_IN / part, folder / "built_in" / part)
    (folder / "line.py").write_text("import gymnasium\n")
    (folder / "comment.patch").write_text(_PATCH)
    (large := folder / "large").mkdir()
    pins = "gymnasium==0.29.1\nnumpy==1.26.4\n"
    (folder / "few.txt").write_text(pins)
    (large / "many.txt").write_text(pins + "".join(f"package{number}==1.0\n" for number in range(50_000)))
    lines = (f"value_{number} = {json.dumps([number, f'part {number}'])}\n" for number in range(SCRIPT_LIMIT // 40))
    (large / "script.py").write_text("import gymnasium\n" + "".join(lines))
    log = (f"step {number:7}: reward 0.25, loss 0.125, and nothing odd\n" for number in range(SIZE_LIMIT // 56))
    (large / "issue.md").write_text(f"{(folder / 'issue.md').read_text()}\nThe log:\n\n```\n{''.join(log)}```\n")
    (folder / "answer.json").write_text(run([PROGRAMS / "repro", "try", "issue.md", "--json"], folder))
    answer = json.loads((folder / "answer.json").read_text())
    (large / "answer.json").write_text(json.dumps(answer | {"cells": answer["cells"][:1] * 5000}))
    run([PROGRAMS / "repro", "new", "issue.md", "--name=own_case"], folder)
    (folder / "compat").rename(folder / "own")


def _warm(command: str, folder: Path) -> float:
    # Exit 1 is the answer "no".
    work = partial(run, [PROGRAMS / "repro", *shlex.split(command)], folder, allowed=(0, 1))
    times = []
    for _ in range(2):
        # `new` refuses to write a case twice.
        shutil.rmtree(folder / "compat", ignore_errors=True)
        times.append(seconds(command[:80], work))
    return times[-1]


if __name__ == "__main__":
    main()
