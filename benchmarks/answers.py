"""`try`, `bisect` and `check` against the best loop that a user could write. Each ratio is the peer's time over ours.

python -m benchmarks.answers --json

The peers have ready-made environments with bytecode, and all cores. They run each point once. Each round of
`bisect` and `check` is about commits that no cache has seen. `limit` is the ratio that peer_forks.py reaches.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
from packaging.requirements import Requirement

from benchmarks.questions import QUESTIONS, History, Question
from benchmarks.timing import PROGRAMS, run, seconds
from repro.api.symptoms import Hangs
from repro.backends.bundle import pack_bundle
from repro.catalogue.cases import Catalogue
from repro.judging.repeats import STRAIGHT_ROUNDS
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.stack import site_of
from repro.packages import install
from repro.planning import releases, selection
from repro.planning.constraints import merged
from repro.running.cell import Options
from repro.running.runner import Runner
from repro.sources.script_files import Trust
from repro.sources.scripts import read_script
from repro.support import machine


class Contest(NamedTuple):
    ours: Callable[[], object]
    peer: Callable[[], object]
    """Each returns its answer."""
    least: Callable[[], object]
    """The runs that our last answer rested on, with nothing else."""
    prepare: Callable[[], None] = lambda: None


@click.command()
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--only", multiple=True, metavar="WORD", help="A command or a workload.")
@click.option("--json", "as_json", is_flag=True)
def main(rounds: int, only: Sequence[str], as_json: bool) -> None:
    rows: list[dict[str, Any]] = []
    with Runner(Catalogue(), Options("local")) as runner, runner.cache.leased(), tempfile.TemporaryDirectory() as name:
        for label, question in QUESTIONS.items():
            if label in only or not set(only) & set(QUESTIONS):
                bench = _Bench(runner, question, Path(name, label))
                contests = {"try": bench.trying, "bisect": bench.bisecting, "check": bench.checking}
                for command in [one for one in contests if one in only] or contests:
                    times = _timed(f"{command} on {label}", contests[command](), rounds)
                    rows.append({"command": command, "workload": label, **times})
    commands = dict.fromkeys(str(row["command"]) for row in rows)
    medians = {one: statistics.median(row["ratio"] for row in rows if row["command"] == one) for one in commands}
    lines = [*(" ".join(f"{key} {value}" for key, value in row.items()) for row in rows), str(medians)]
    click.echo(json.dumps(medians | {"workloads": rows}) if as_json else "\n".join(lines))


def _timed(label: str, contest: Contest, rounds: int) -> dict[str, float]:
    """The first round only fills the caches. The answers must agree in every round."""
    times = []
    for _ in range(1 + rounds):
        contest.prepare()
        answers: list[object] = []
        works = {who: partial(_noting, answers, getattr(contest, who)) for who in ("ours", "peer", "least")}
        times.append([seconds(f"{label}, {who}", work) for who, work in works.items()])
        if answers[0] != answers[1]:
            sys.exit(f"{label}: we answer {answers[0]}, and the peer {answers[1]}.")
    ours, peer, least = map(statistics.median, zip(*times[1:], strict=True))
    figures = {"ours": ours, "peer": peer, "ratio": peer / ours, "limit": peer / least}
    return {name: round(figure, 2) for name, figure in figures.items()}


def _noting(answers: list[object], work: Callable[[], object]) -> None:
    answers.append(work())


class _Bench:
    def __init__(self, runner: Runner, question: Question, folder: Path) -> None:
        self._runner, self._question, self._folder = runner, question, folder
        folder.mkdir()
        (folder / "script").mkdir()
        self._script = folder / "script/bug.py"
        self._script.write_text(question.script)
        matrix, need = runner.catalogue.matrix, Requirement(question.library + question.across)
        script = read_script(self._script, None, (), Trust.LOCAL).about(question.library)
        wanted = merged(matrix, script, Constraints(stack=question.stack, flags=question.adds), [question.library])
        revisions = {one.subject.id: one for one in releases.revisions_of(matrix, runner.cache, need, wanted)}
        self._environments = {name: runner.planner.environment(one, wanted) for name, one in revisions.items()}
        self._home = self._environments[question.release]
        self._history = History(folder / "clone", runner.cache, question, revisions[question.release].offer)
        self._answer: dict[str, Any] = {}

    def trying(self) -> Contest:
        commands = {name: self._python(one) for name, one in self._environments.items()}

        def ours() -> object:
            cells = self._repro("try", f"--across={self._question.library}{self._question.across}")["cells"]
            return {cell["subject"]["id"]: cell["verdict"] == "pass" for cell in cells}

        def passes(command: Sequence[str]) -> bool:
            return subprocess.run([*command, self._script], cwd=self._folder, capture_output=True).returncode == 0

        def loop() -> object:
            with ThreadPoolExecutor(machine.cores()) as pool:
                return dict(zip(commands, pool.map(passes, commands.values()), strict=True))

        return Contest(ours, loop, lambda: self._forks(len(commands) + 2 * STRAIGHT_ROUNDS, {}))

    def bisecting(self) -> Contest:
        clone = self._worktree("bisected", "last")
        # git looks for the first bad commit, and here that is the first that passes.
        test = "! " + shlex.join([*self._python(self._home, clone), str(self._script)])

        def peer() -> object:
            run(["git", "bisect", "start", "last", "first"], clone)
            run(["git", "bisect", "run", "sh", "-c", test], clone)
            found = run(["git", "rev-parse", "refs/bisect/bad"], clone).strip()
            run(["git", "bisect", "reset"], clone)
            return found

        return Contest(
            lambda: self._repro("bisect", "--source=clone", "--base=first", "--head=last")["after"],
            peer,
            lambda: self._forks(sum(map(len, self._answer["runs"].values())), {}),
            self._history.rewrite,
        )

    def checking(self) -> Contest:
        """The peer runs the script, and those of the library's cases that need nothing but its one environment."""
        home, catalogue = self._home, self._runner.catalogue
        cases = [
            case
            for case in selection.cases_for(catalogue, self._question.library)
            if len(case.needs) == 1 and case.needs[0].specifier.contains(self._question.release)
            if not (case.has_writer or case.declared.fresh or isinstance(case.declared.symptom, Hangs))
        ]
        cells = {
            cell.id: {
                "module": case.module,
                "attribute": case.attribute,
                "params": cell.params,
                "control": cell.is_control,
                "case": case.name,
            }
            for case in cases
            for cell in case.cells([home])
            if not cell.inapplicable
        }
        preload = [*home.stack.preload, *catalogue.matrix.modules_of(self._question.library)]
        sides = {tag: self._worktree(tag, tag) for tag in ("base", "head")}
        commands = {tag: self._python(home, tree, self._bundle()) for tag, tree in sides.items()}

        def side(tag: str) -> dict[str, str]:
            outcomes, suite = self._folder / f"{tag}.txt", self._folder / f"{tag}.json"
            outcomes.write_text("")
            suite.write_text(json.dumps({"preload": preload, "cells": cells, "outcomes": str(outcomes)}))
            launcher = Path(__file__).with_name("peer_side.py")
            run(["env", "-i", f"PEER_SUITE={suite}", *commands[tag][2:], launcher, self._script], self._folder)
            return dict(line.split() for line in outcomes.read_text().splitlines())

        def peer() -> object:
            with ThreadPoolExecutor(2) as pool:
                before, after = pool.map(side, sides)
            if any(outcome == "passed" != after.get(name) for name, outcome in before.items()):
                return "breaks"
            return "closes" if (before["script"], after["script"]) == ("failed", "passed") else "still-open"

        def least() -> None:
            reached = {name: cell for name, cell in cells.items() if cell["case"] not in self._answer["unreached"]}
            self._forks(2 * STRAIGHT_ROUNDS, reached)

        def prepare() -> None:
            self._history.amend()
            run(["git", "checkout", "--quiet", "--detach", "refs/tags/head"], sides["head"])

        flags = ("--source=clone", "--base=base", "--head=head")
        return Contest(lambda: self._repro("check", *flags)["outcome"], peer, least, prepare)

    def _forks(self, runs: int, cells: Mapping[str, object]) -> None:
        (suite := self._folder / "least.json").write_text(json.dumps({"cells": cells}))
        _, _, *python = self._python(self._home, self._bundle())
        arguments = [str(Path(__file__).with_name("peer_forks.py")), str(self._script), str(runs), str(machine.cores())]
        run(["env", "-i", f"PEER_SUITE={suite}", *python, *arguments], self._folder)

    def _bundle(self) -> Path:
        cache, stack = self._runner.cache, self._home.stack
        bundle = install.layer(cache, pack_bundle(cache, self._runner.catalogue), stack)
        return bundle / site_of(stack.python)

    def _repro(self, command: str, *flags: str) -> Any:
        words = [command, str(self._script), *flags, *self._question.flags, "--json"]
        self._answer = json.loads(run([PROGRAMS / "repro", *words], self._folder, allowed=(0, 1)))
        return self._answer

    def _worktree(self, name: str, ref: str) -> Path:
        run(["git", "worktree", "add", "--quiet", "--detach", self._folder / name, ref], self._folder / "clone")
        return self._folder / name

    def _python(self, environment: Environment, *in_front: Path) -> list[str]:
        """The command that starts its interpreter. A checkout in front takes the library's place, and gets bytecode."""
        cache, stack = self._runner.cache, environment.stack
        wheels = map(partial(self._runner.builder.wheel, python=stack.python), environment.layers[::-1])
        sites = [install.layer(cache, wheel, stack) / site_of(stack.python) for wheel in wheels]
        python = install.stack_python(cache, stack)
        variables = stack.environment(str(python.parent), os.pathsep.join(map(str, [*in_front, *sites])))
        if in_front:
            del variables["PYTHONDONTWRITEBYTECODE"]
        return [
            "env",
            "-i",
            f"HOME={self._folder}",
            f"TMPDIR={self._folder}",
            *(f"{key}={value}" for key, value in variables.items()),
            str(python),
        ]


if __name__ == "__main__":
    main()
