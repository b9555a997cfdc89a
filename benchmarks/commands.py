"""Times the commands, warm, on a small and a large input. Prints a table in Markdown.

python -m benchmarks.commands [--backend=NAME]... [WORD]...   only the rows whose name has one of the words
"""

import json
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from benchmarks.history import write_history
from benchmarks.timing import PROGRAMS, run, seconds
from repro.issues.paste import SIZE_LIMIT
from repro.sources.scripts import SCRIPT_LIMIT

EXAMPLES = Path(__file__).parents[1] / "docs/examples"
_CELL = "multidiscrete_comparison_raises[np-py3.13-gymnasium-0.29.1]"
_RELEASES = "np-py3.13-gymnasium-0.29.1 or np-py3.13-gymnasium-1.0.0"
_COMMITS = "--base=first --head=main"
RUNS_CELLS = {
    "`run`, one cell": f"run -q --matrix=full --cell={_CELL}",
    "`run`, two releases of Gymnasium": f"run -q --matrix=full -k '{_RELEASES}'",
    "`try`, 1 release": "try close.py --across=stable-baselines==2.10.2",
    "`try`, 18 releases": "try close.py --across=stable-baselines>=2",
    "`try`, a script of 1 MiB": "try large/script.py --across=gymnasium==0.29.1",
    "`try`, an issue": "try issue.md",
    "`try`, an issue of 4 MiB": "try large/issue.md",
    "`bisect`, 20 commits": f"bisect sums_bug.py --source=short {_COMMITS}",
    "`bisect`, 20,000 commits": f"bisect sums_bug.py --source=long {_COMMITS}",
    "`check`, a script": f"check sums_bug.py --source=long {_COMMITS}",
    "`check`, a case, and the library's others": "check pretrain_twice --release=2.10.2 --patch=pretrain.patch",
    "`new`, an issue": "new issue.md",
    "`sham`, one case": "sham multidiscrete_comparison_raises",
    "`shell`": f"shell {_CELL} -- true",
}
RUNS_NOTHING = {
    "`triage`, an issue": "triage issue.md",
    "`triage`, 4 MiB": "triage large/issue.md",
    "`affected`, 2 lines": "affected few.txt",
    "`affected`, 50,000 lines": "affected large/many.txt",
    "`report`, the whole record": "report --record --out=site",
    "`comment`": "comment answer.json",
    "`lock`, a new catalogue": "--catalogue=own lock --all",
    "`table`": "table",
    "`plan`": "plan",
    "`list`": "list",
    "`releases`": "releases",
    "`doctor`": "doctor",
    "`cache`": "cache",
}


@click.command()
@click.argument("words", nargs=-1)
@click.option("--backend", "backends", multiple=True, default=["local"], show_default=True)
def main(words: Sequence[str], backends: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(EXAMPLES, name, dirs_exist_ok=True))
        _write_inputs(folder)
        click.echo(f"| command | {' | '.join(backends)} |\n|---|{'---|' * len(backends)}")
        for label, command in (RUNS_CELLS | RUNS_NOTHING).items():
            if not words or any(word in label for word in words):
                first, *rest = shlex.split(command)
                flags = [[f"--backend={one}"] for one in backends] if label in RUNS_CELLS else [[]]
                times = [f"{_warm(label, [first, *flag, *rest], folder):.1f} s" for flag in flags]
                click.echo(f"| {label} | {' | '.join(times + [''] * (len(backends) - len(times)))} |")


def _write_inputs(folder: Path) -> None:
    write_history(folder / "short", 20)
    write_history(folder / "long", 20_000)
    (large := folder / "large").mkdir()
    pins = "gymnasium==0.29.1\nnumpy==1.26.4\n"
    (folder / "few.txt").write_text(pins)
    (large / "many.txt").write_text(pins + "".join(f"package{number}==1.0\n" for number in range(50_000)))
    lines = (f"value_{number} = {json.dumps([number, f'part {number}'])}\n" for number in range(SCRIPT_LIMIT // 40))
    (large / "script.py").write_text("import gymnasium\n" + "".join(lines))
    log = (f"step {number:7}: reward 0.25, loss 0.125, and nothing odd\n" for number in range(SIZE_LIMIT // 56))
    (large / "issue.md").write_text(f"{(folder / 'issue.md').read_text()}\nThe log:\n\n```\n{''.join(log)}```\n")
    (folder / "answer.json").write_text(run([PROGRAMS / "repro", "try", "issue.md", "--json"], folder))
    run([PROGRAMS / "repro", "new", "issue.md"], folder)
    (folder / "compat").rename(folder / "own")


def _warm(label: str, arguments: Sequence[str], folder: Path) -> float:
    # Exit 1 is the answer "no".
    work = partial(run, [PROGRAMS / "repro", *arguments], folder, allowed=(0, 1))
    times = []
    for _ in range(2):
        # `new` refuses to write a case twice.
        shutil.rmtree(folder / "compat", ignore_errors=True)
        times.append(seconds(label, work))
    return times[-1]


if __name__ == "__main__":
    main()
