"""Does `check` ever leave out a case that the change breaks? Breaks functions of real releases, and runs every case.

python -m benchmarks.mutants [--count=N] [--seed=N]
"""

import ast
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import click
from packaging.requirements import Requirement

from benchmarks.questions import QUESTIONS, History, Question
from repro.catalogue.cases import Catalogue
from repro.model.constraints import Constraints
from repro.planning import releases, selection
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.workflows import changes, regressions
from repro.workflows.reach import out_of_reach
from repro.workflows.trials import cells_on

FUNCTIONS = 8
"""So many raise in each mutant."""


@click.command()
@click.option("--count", default=4, show_default=True, help="Mutants of each library.")
@click.option("--seed", default=0, show_default=True)
def main(count: int, seed: int) -> None:
    hidden = 0
    with Runner(Catalogue(), Options("local")) as runner, runner.cache.leased():
        for question in QUESTIONS.values():
            with tempfile.TemporaryDirectory() as folder:
                tally = _tally(runner, question, Path(folder), count, random.Random(seed))
            click.echo(f"{question.library} {question.release}: {dict(tally)}")
            hidden += tally["broken and left out"]
    sys.exit(bool(hidden))


def _tally(runner: Runner, question: Question, folder: Path, count: int, draw: random.Random) -> Counter[str]:
    """Of the pairs of a mutant and a case."""
    need, tally = Requirement(f"{question.library}=={question.release}"), Counter[str]()
    (release,) = releases.revisions_of(runner.catalogue.matrix, runner.cache, need, Constraints())
    history, passing = History(folder, runner.cache, question, release.offer), dict[str, bool]()
    model = runner.planner.environment(release, Constraints(home=question.library))
    for _ in range(count):
        history.amend(_mutant(history.files, draw))
        change = changes.of_commits(runner, changes.checkout_of(runner, str(folder)), None, "base", "head")
        cases = selection.cases_for(runner.catalogue, question.library)
        sides = {case: regressions.sides_near(runner, change, Constraints(), model, case) for case in cases}
        left_out = out_of_reach(runner, sides)
        if not passing:
            base = [cell for case in cases for cell in cells_on(case, change.base, sides[case][0])]
            passing = {cell.name: run.verdict == "pass" for cell, run in zip(base, runner.run(base), strict=True)}
        head = [cell for case in cases for cell in cells_on(case, change.head, sides[case][1]) if passing[cell.name]]
        runs = dict(zip(head, runner.run(head), strict=True))
        broken = {cell.reproduction for cell, run in runs.items() if run.verdict != "pass"}
        for case in {cell.reproduction for cell in head}:
            tally[f"{'broken' if case in broken else 'sound'} and {'left out' if case in left_out else 'run'}"] += 1
    return tally


def _mutant(files: Mapping[str, bytes], draw: random.Random) -> dict[str, bytes]:
    trees = {name: ast.parse(content) for name, content in files.items() if name.endswith(".py")}
    functions = [(name, node) for name in trees for node in ast.walk(trees[name]) if isinstance(node, ast.FunctionDef)]
    # Such a function can be traced. A change to any other makes every case run.
    functions = [(name, node) for name, node in functions if not node.decorator_list and len(node.body) > 1]
    plain = [(name, node.body[-1]) for name, node in functions if not isinstance(node.body[-1], ast.FunctionDef)]
    changed: dict[str, bytes] = {}
    # From the end of each file, so that the numbers of the earlier lines hold.
    for name, last in sorted(draw.sample(plain, FUNCTIONS), key=lambda pair: -pair[1].lineno):
        lines = changed.get(name, files[name]).split(b"\n")
        lines.insert(last.lineno - 1, b" " * last.col_offset + b"raise RuntimeError('mutant')")
        changed[name] = b"\n".join(lines)
    return changed


if __name__ == "__main__":
    main()
