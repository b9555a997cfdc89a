"""Builds the wheel of an sdist or a checkout where the cells run: as a job of a worker, and as confined as they are."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
from packaging.requirements import InvalidRequirement

from repro.backends.workers import WorkerPool
from repro.catalogue.matrix import BUILT_IN, Matrix
from repro.judging.failures import harness_fault
from repro.model.artifacts import PROJECT, Artifact
from repro.model.job import Folder, Job
from repro.model.observation import Observation
from repro.model.stack import Stack
from repro.packages import archives, index, refilling, unpack
from repro.packages.build_settings import BuildSystem, CheckoutSettings, settings_of
from repro.packages.cache import Cache, digest
from repro.packages.declarations import applying, without_marker
from repro.packages.layout import library_layout, under
from repro.packages.offer import Request
from repro.packages.resolve import Resolution, first_day, resolve, today
from repro.support import progress
from repro.support.errors import BuildFailed, HarnessError, Unsuitable
from repro.support.parallel import in_parallel
from repro.support.single_flight import SingleFlight
from repro.support.text import one_line

BUILD_SECONDS = 1800
WHEEL_LIMIT = 512 * 2**20
_SCRIPT = BUILT_IN / "worker" / "build_wheel.py"
_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".i")


class WheelBuilder:
    def __init__(
        self, matrix: Matrix, cache: Cache, backend_name: str, pool: Callable[[], WorkerPool], may_refill: bool
    ) -> None:
        self._may_refill = may_refill
        self._matrix, self._cache, self._backend_name, self._pool = matrix, cache, backend_name, pool
        self._wheels: SingleFlight[tuple[Artifact, str], Artifact] = SingleFlight()
        self._with_compilers: dict[Stack, Stack] = {}

    def wheel(self, artifact: Artifact, python: str, building: Sequence[str] = ()) -> Artifact:
        """The artifact itself, if it needs no build. `building` names the projects whose builds wait for this one."""
        if not artifact.build:
            return artifact
        artifact = archives.with_hash(self._cache, artifact)
        if artifact.name in building:
            raise BuildFailed(f"{artifact.name} has no wheel, and is needed for its own build")

        def cached() -> Artifact:
            is_refilled = self._may_refill and artifact.file == PROJECT
            rules = [_SCRIPT, *([Path(refilling.__file__)] if is_refilled else [])]
            settings = (python, self._backend_name, *(file.read_bytes() for file in rules))
            key = digest((artifact.sha256, *settings))

            def make(target: Path) -> None:
                files = unpack.project_files(archives.fetch(self._cache, artifact))
                build = partial(self._build, artifact, files, python, [*building, artifact.name], target)
                self._refill_or(build, artifact, files, settings, target) if is_refilled else build()

            (path,) = self._cache.folder("builds", f"{artifact.name}-{key}", make).iterdir()
            return self._stored(artifact, path, self._completed(path, artifact) if artifact.editable else None)

        return self._wheels.get((artifact, python), cached)

    def _stored(self, source: Artifact, wheel: Path, content: bytes | None = None) -> Artifact:
        draft = Artifact(source.name, source.version, wheel.name, "")
        return archives.store(self._cache, draft, content or wheel.read_bytes())

    def _refill_or(
        self, build: Callable[[], None], project: Artifact, files: refilling.Files, settings: object, target: Path
    ) -> None:
        """Most commits change nothing that a build looks at, and a build takes longer than the script."""
        key = ("wheel", refilling.build_inputs(files), settings)
        if earlier := archives.kept(self._cache, self._cache.recall(key, Artifact)):
            (target / earlier.name).write_bytes(
                archives.zipped(refilling.refilled(dict(unpack.members(earlier)), files))
            )
            return
        build()
        (wheel,) = target.iterdir()
        if refilling.is_refillable(dict(unpack.members(wheel)), files):
            self._cache.keep(key, self._stored(project, wheel))

    def _completed(self, wheel: Path, project: Artifact) -> bytes:
        built, files = dict(unpack.members(wheel)), unpack.project_files(archives.fetch(self._cache, project))
        root, packages = library_layout(files)
        packages &= {name.partition("/")[0] for name in built}
        whole = {place: content for name, content in files.items() if (place := under(root, packages, name))}
        return archives.zipped(whole | built) if whole.keys() - built.keys() else wheel.read_bytes()

    def _build(
        self, artifact: Artifact, contents: refilling.Files, python: str, building: Sequence[str], target: Path
    ) -> None:
        """With today's build tools, as pip would; and if those have moved on, with the ones of that Python's time."""
        title = f"{artifact.name} {artifact.version[:12]}"
        progress.step(f"building {title} for Python {python}")
        try:
            checkout, system = settings_of(contents)
        except (ValueError, msgspec.DecodeError) as error:
            raise BuildFailed(f"{title} does not build: pyproject.toml: {error}") from error
        stack = self._matrix.stack(self._matrix.bare_stacks[python])
        if self._backend_name == "docker" and any(name.endswith(_COMPILED) for name in contents):
            stack = self._with_compilers.setdefault(stack, replace(stack, compilers=True))
        folder = Folder({_SCRIPT.name: _SCRIPT, **{f"project/{name}": content for name, content in contents.items()}})
        failures = []
        for date in dict.fromkeys((today(), min(today(), f"{2012 + int(python.partition('.')[2])}-09-30"))):
            try:
                name, content = self._attempt(stack, folder, checkout, system, date, building)
            except (Unsuitable, InvalidRequirement) as failure:
                failures.append(str(failure))
            else:
                (target / Path(name).name).write_bytes(content)
                return
        raise BuildFailed(f"{title} does not build on Python {python}: {failures[0]}")

    def _attempt(
        self,
        stack: Stack,
        folder: Folder,
        checkout: CheckoutSettings,
        system: BuildSystem,
        date: str,
        building: Sequence[str],
    ) -> tuple[str, bytes]:
        needs = system.requirements
        for asked in (False, True):
            tools = self._tools(needs, stack.python, date, building)
            settings = {"project": f"project/{checkout.root}", "output": "wheel", "asked": asked, "present": needs}
            settings |= {"backend": system.build_backend, "backend_path": system.backend_path}
            with self._pool().worker(stack) as worker:
                job = Job(
                    folder=worker.place_folder(folder),
                    script=_SCRIPT.name,
                    arguments=[json.dumps(settings)],
                    layers=[placed.path for placed in in_parallel(worker.place, tools, width=4)],
                    variables=checkout.variables,
                    writes=True,
                    kept_folder="wheel",
                    kept_limit=WHEEL_LIMIT,
                    timeout=BUILD_SECONDS,
                )
                seen = worker.observe(job)
            if fault := harness_fault(seen):
                raise HarnessError(fault)
            for name, content in seen.files.items() if (seen.ending, seen.code) == ("exit", 0) else []:
                if name.endswith(".whl"):
                    return name, base64.b64decode(content)
            if "requires.json" not in seen.files:
                break
            needs = [*needs, *json.loads(base64.b64decode(seen.files["requires.json"]))]
        raise BuildFailed(_cause(seen))

    def _tools(self, needs: Sequence[str], python: str, date: str, building: Sequence[str]) -> list[Artifact]:
        wanted = [without_marker(need) for need in applying(needs, python)]
        request = Request(python=python, date=date, demanded=wanted, rules=self._matrix.rules)
        build = partial(self.wheel, building=building)

        def resolved() -> Resolution:
            return resolve(self._cache, replace(request, date=first_day(self._cache, request)), build)

        found = (
            self._cache.remembered(("tools", index.index_url(), request), Resolution, resolved)
            if wanted
            else Resolution()
        )
        if found.from_conda:
            raise BuildFailed(f"it needs {', '.join(found.from_conda)} to be built")
        return [build(file, python) for file in found.files]


def _cause(seen: Observation) -> str:
    if seen.timed_out:
        return f"it took more than {BUILD_SECONDS // 60} minutes"
    lines = seen.output.strip().splitlines()
    errors = [line for line in lines[:-1] if re.search(r"\berror\b", line)][:1]
    return one_line(re.sub(r"\S*/(work/project|site-packages)/", "", " ".join([*errors, *lines[-1:]])))[:400].rstrip(
        "."
    )
