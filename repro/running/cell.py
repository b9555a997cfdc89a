"""Runs one cell and judges it. Every command and the plugin come through here."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from repro.backends import default_name
from repro.backends.protocol import Placed
from repro.backends.wheels import WheelBuilder
from repro.backends.workers import Worker
from repro.catalogue.matrix import Matrix
from repro.judging.failures import is_within, own_message
from repro.judging.missing import REFUSED_WRITE
from repro.judging.tests import by_test
from repro.judging.verdicts import combine
from repro.model.artifacts import Artifact
from repro.model.cells import Cell
from repro.model.environment import Environment
from repro.model.job import DEFAULT_TIMEOUT, Folder, Job, Selection
from repro.model.judgement import Judgement
from repro.model.observation import Event, Frame, Observation
from repro.model.reproduction import Tested
from repro.packages.cache import Cache
from repro.packages.layout import is_library_name
from repro.running.exclusive_run import ExclusiveRun
from repro.running.likely_imports import LikelyImports
from repro.support import machine, progress
from repro.support.errors import HarnessError
from repro.support.parallel import in_parallel
from repro.support.standard_library import STANDARD_MODULES

OUTPUT_KEPT = 4000
# What makes one test hang may make all of them hang.
MOST_TIME_OUTS = 3
Layers = Mapping[Artifact, Placed]


@dataclass(frozen=True)
class Options:
    backend: str | None = None
    timeout: float | None = None
    repeat: int = 1
    fresh: bool = False
    slots: int | None = None


@dataclass(frozen=True)
class CellRun:
    judgement: Judgement
    versions: dict[str, str] = field(default_factory=dict)
    traceback: str = ""
    output: str = ""
    seconds: float = 0.0
    files: dict[str, str] = field(default_factory=dict)
    parts: dict[str, CellRun] = field(default_factory=dict)
    """Of a suite, each test's run."""
    printed: str = ""
    frames: Sequence[Frame] = ()
    """Those of its first exception."""
    reach: Sequence[str] | None = None
    """`file:function` of the library's code that ran, if all of it was seen."""


class CellRunner:
    def __init__(self, matrix: Matrix, cache: Cache, builder: WheelBuilder, options: Options) -> None:
        self._matrix, self._builder, self._options = matrix, builder, options
        self.likely_imports = LikelyImports(cache, options.backend or default_name())
        self._is_offline = (options.backend or default_name()) != "local"
        self._timed_out_alone: set[str] = set()

    def run(
        self,
        cell: Cell,
        worker: Worker,
        exclusive_run: ExclusiveRun,
        files: dict[str, str],
        rivals: Sequence[Environment],
    ) -> CellRun:
        """`files` start in the cell's folder. `rivals` are the environments that this repeat is compared with."""
        environment = cell.environment
        layers = self.placed(environment, worker)
        tested = self._tested(environment, layers)
        job = self._job(cell, worker, layers, tested, files, rivals)
        if cell.selection:
            return self._run_suite(cell, cell.selection, job, worker, exclusive_run, layers)
        intermittent = cell.reproduction.intermittent
        runs: list[tuple[Judgement, Observation]] = []
        count = 1 if cell.writes else max(self._options.repeat, intermittent)
        for seed in range(cell.seed * count, (cell.seed + 1) * count):
            seen = self._observe(cell, msgspec.structs.replace(job, seed=seed), worker, exclusive_run)
            _check_origins(environment, layers, seen)
            if cell.sham and not seen.saw("shammed"):
                raise HarnessError(
                    f"The sham in {cell.sham.file} was never loaded. Report this as a fault of rl-repro."
                )
            runs.append((cell.reproduction.judge(cell, self._without_appendices(seen), tested), seen))
            if intermittent and runs[-1][0].verdict == "bug":
                break
        judgement = combine([verdict for verdict, _ in runs], bool(intermittent))
        shown = next((seen for verdict, seen in runs if verdict.verdict != "pass"), runs[0][1])
        if intermittent:
            shown = runs[-1][1] if judgement.verdict == "bug" else shown
        return replace(self._told(judgement, shown, environment, layers), seconds=sum(seen.seconds for _, seen in runs))

    def interact(
        self, cell: Cell, worker: Worker, files: dict[str, str], command: Sequence[str], brought: Folder | None
    ) -> int:
        """With nothing `brought`, the command runs in our own working folder."""
        layers = self.placed(cell.environment, worker)
        job = self._job(cell, worker, layers, self._tested(cell.environment, layers), files, ())
        settings = msgspec.json.encode(msgspec.structs.replace(job, folder="" if brought else os.getcwd(), script=""))
        copies = {
            f"files/{name}": content for name, content in {".keep": b"", **(brought.files if brought else {})}.items()
        }
        progress.clear()
        return worker.channel.interact(f"{worker.place_folder(Folder({'job': settings, **copies}))}/job", command)

    def placed(self, environment: Environment, worker: Worker) -> Layers:
        placed = in_parallel(
            lambda layer: worker.place(self._builder.wheel(layer, environment.stack.python)),
            environment.layers,
            width=4,
        )
        return dict(zip(environment.layers, placed, strict=True))

    def _run_suite(
        self, cell: Cell, selection: Selection, job: Job, worker: Worker, exclusive_run: ExclusiveRun, layers: Layers
    ) -> CellRun:
        """A test that ends the process costs only itself: the rest run in another."""
        parts: dict[str, CellRun] = {}
        tested = self._tested(cell.environment, layers)
        time_outs = 0
        while True:
            rest = msgspec.structs.replace(selection, done=tuple(parts), offline=self._is_offline)
            arguments = [msgspec.json.encode(rest).decode()]
            seen = self._observe(
                cell,
                msgspec.structs.replace(
                    job, seed=cell.seed, is_suite=True, arguments=arguments, memory=machine.suite_memory()
                ),
                worker,
                exclusive_run,
            )
            _check_origins(cell.environment, layers, seen)
            found = by_test(self._without_appendices(seen), selection.file)
            parts |= {
                test: self._told(cell.reproduction.judge(cell, one, tested), one, cell.environment, layers)
                for test, one in found.items()
            }
            unrun = [test for event in seen.events for test in event.tests if test not in parts]
            if (time_outs := time_outs + seen.timed_out) == MOST_TIME_OUTS:
                left_out = Judgement("blocked", f"it was not run, since {time_outs} tests timed out", "not run")
                return CellRun(Judgement("pass"), parts=parts | dict.fromkeys(unrun, CellRun(left_out)))
            if not found or not unrun:
                return CellRun(Judgement("pass"), parts=parts)

    def _told(self, judgement: Judgement, shown: Observation, environment: Environment, layers: Layers) -> CellRun:
        tested = self._tested(environment, layers)
        failure = shown.exception or next((event for event in shown.events if event.traceback), None)
        is_traced_hang = shown.ending == "hang" and judgement.verdict == "bug" and not shown.saw("untraced")
        return CellRun(
            judgement._replace(detail=_portable(judgement.detail, shown), advice=self._advice(judgement, tested)),
            self._versions(environment, layers, shown),
            _portable(failure.traceback if failure and judgement.verdict != "pass" else shown.stacks, shown),
            _portable(shown.output[-OUTPUT_KEPT:], shown),
            shown.seconds,
            shown.files,
            printed=shown.printed,
            frames=failure.frames if failure else (),
            reach=shown.reach if shown.saw("traced") or is_traced_hang else None,
        )

    def _observe(self, cell: Cell, job: Job, worker: Worker, exclusive_run: ExclusiveRun) -> Observation:
        with exclusive_run.together():
            seen = worker.observe(job)
            if job.shares_imports:
                self.likely_imports.learn(cell, seen)
            # The cache is read-only, but a library that pip installed may write beside itself.
            if copied := _written_to(seen):
                job = msgspec.structs.replace(job, copied=copied, fresh=True, shares_imports=False)
                seen = worker.observe(job)
        if seen.was_held_up and not job.is_suite and not (cell.seed and cell.id in self._timed_out_alone):
            with exclusive_run.alone():
                seen = worker.observe(job)
            self._timed_out_alone.update([cell.id] if seen.timed_out else [])
        return seen

    def _tested(self, environment: Environment, layers: Layers) -> Tested:
        def packages(name: str) -> list[str]:
            laid = [
                package for layer in environment.tested if layer.name == name for package in _library(layers[layer])
            ]
            return laid or self._matrix.modules_of(name)

        name = environment.subject.name
        subject = [package for one in (name, *environment.axes) for package in packages(one) if one != "python"]
        companions = [package for layer in environment.companions for package in layers[layer].packages]
        return Tested(subject, companions)

    def _job(
        self,
        cell: Cell,
        worker: Worker,
        layers: Layers,
        tested: Tested,
        files: dict[str, str],
        rivals: Sequence[Environment],
    ) -> Job:
        environment, options, task = cell.environment, self._options, cell.reproduction.task(cell)
        rules = [rule for name, rule in self._matrix.rules.items() if name in environment.versions]
        provided = [module for layer in layers.values() for module in layer.modules]
        known = [*self._matrix.subjects, environment.subject.name, *environment.asked_for]
        subject = sorted({package.partition(".")[0] for package in tested.subject})
        differing = [placed for one, placed in layers.items() if any(one not in rival.layers for rival in rivals)]
        is_fresh, is_forced = cell.fresh or task.fresh, options.fresh or options.repeat > 1
        may_share = task.shares_imports and all(rival.stack is environment.stack for rival in rivals)
        shares_imports = is_fresh and may_share and not is_forced
        return Job(
            name=cell.selection.file if cell.selection else cell.reproduction.name,
            folder=worker.place_folder(task.folder) if task.folder else "",
            script=task.script,
            module=task.module,
            attribute=task.attribute,
            params=task.params,
            control=cell.is_control,
            layers=[layer.path for layer in layers.values()],
            provides=provided,
            subject_modules=subject,
            imports=[layer.module for layer in environment.tested if layer.module in layers[layer].modules],
            watched=[*provided, *(module for name in known for module in self._matrix.modules_of(name))],
            hides=environment.hides,
            variables={
                key: value for rule in rules for key, value in rule.env.items() if key not in environment.stack.env
            },
            fresh=is_fresh or is_forced,
            shares_imports=shares_imports,
            likely_imports=self.likely_imports.of(cell) if shares_imports else (),
            unshared=sorted({*subject, *(module for placed in differing for module in placed.modules)}),
            traces_reach=cell.traces_reach,
            seeded=[rule.seeded for rule in rules if rule.seeded],
            reseeded=[rule.reseeded for rule in rules if rule.reseeded],
            files=files,
            writes=cell.writes,
            timeout=options.timeout or task.timeout or DEFAULT_TIMEOUT,
            hang_after=task.hang_after,
            sham=cell.sham,
        )

    def _without_appendices(self, seen: Observation) -> Observation:
        def shortened(event: Event) -> Event:
            message = own_message(event.message, self._matrix.message_appendix)
            causes = [
                msgspec.structs.replace(cause, message=own_message(cause.message, self._matrix.message_appendix))
                for cause in event.causes
            ]
            return msgspec.structs.replace(event, message=message, causes=causes)

        return msgspec.structs.replace(
            seen, events=[shortened(event) if event.message else event for event in seen.events]
        )

    def _advice(self, judgement: Judgement, tested: Tested) -> str:
        module = judgement.missing_module.partition(".")[0]
        if not module or module in STANDARD_MODULES or is_within(judgement.missing_module, tested.subject):
            return judgement.advice
        named = [name for name, rule in self._matrix.rules.items() if module in rule.modules and not rule.replaced_by]
        package = named[0] if named else module.replace("_", "-")
        return f"Pass --with={package}{'' if named else ' if that is its package'}. {judgement.advice}"

    def _versions(self, environment: Environment, layers: Layers, seen: Observation) -> dict[str, str]:
        imported = seen.imported
        versions = {"python": seen.python}
        for name in [*self._matrix.subjects, environment.subject.name, *environment.asked_for]:
            for found in filter(None, map(imported.get, self._matrix.modules_of(name))):
                versions[name] = found.version or environment.stack.versions.get(name, "")
        # Their origin is checked, and many releases misstate their own version.
        for artifact, layer in layers.items():
            if imported.keys() & set(layer.modules):
                versions[artifact.name] = artifact.version
        return versions


def _library(layer: Placed) -> list[str]:
    """Many wheels install their project's `tests` too."""
    return [package for package in layer.packages if is_library_name(package.partition(".")[0])] or layer.packages


def _written_to(seen: Observation) -> list[str]:
    """The entries of site-packages that may be the place of a write that was refused."""
    texts = [
        f"{event.traceback} {' '.join(frame.file for frame in event.frames)}"
        for event in seen.events
        if any(REFUSED_WRITE.search(raised.message) for raised in (event, *event.causes))
    ]
    places = "|".join(re.escape(site) for site in seen.sites)
    return sorted({name for text in texts for name in re.findall(rf"(?:{places})/([\w.-]+)", text)})


def _check_origins(environment: Environment, layers: Layers, seen: Observation) -> None:
    """A verdict about some other copy of the library would be a wrong verdict."""
    imported = seen.imported
    for artifact in environment.tested:
        # A namespace has no origin of its own.
        for module in imported.keys() & set(_library(layers[artifact])):
            origin = imported[module].origin
            if origin.endswith((".py", ".pyc", ".so")) and not origin.startswith(
                tuple(f"{site}/" for site in seen.sites)
            ):
                raise HarnessError(
                    f"{module} was imported from {_portable(origin, seen)}, not from the {artifact.name} under test. "
                    "Do not change sys.path in the script or case, and give the script a name of its own."
                )


def _portable(text: str, seen: Observation) -> str:
    """Cut the folders of this machine off the paths, which leaves `package/module.py`."""
    for root in sorted(seen.roots, key=len, reverse=True) if text else []:
        if len(root) > 1:
            text = text.replace(f"{root}/", "")
    return text
