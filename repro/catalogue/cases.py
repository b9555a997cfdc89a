"""A catalogue: a folder with `cases/` and `matrix/`. Loads and checks its cases."""

import importlib
import importlib.machinery
import importlib.util
import re
import sys
import traceback
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement

from repro.api.declaration import Declaration
from repro.api.symptoms import Dies, Hangs, Raises, WrongValue
from repro.catalogue import is_catalogue
from repro.catalogue.case import Case
from repro.catalogue.matrix import BUILT_IN, Matrix
from repro.model.results import WRITER
from repro.support.errors import UsageError, near_matches

PACKAGE = "repro_cases"
_REPORT = re.compile(r"[\w.-]+/[\w.-]+#\d+")
_REPORT_URL = re.compile(r"(?:https?://)?[^/]+/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)(?:[/#?].*)?")


class Catalogue:
    def __init__(self, root: Path = BUILT_IN) -> None:
        self.root = root.resolve()
        if not is_catalogue(self.root):
            raise UsageError(f"{root} has no matrix/matrix.toml. Name a catalogue; see docs/adopting.md.")
        self.matrix = Matrix(self.root / "matrix")

    @cached_property
    def cases(self) -> list[Case]:
        """Every form of every case: a file with a distilled and a real form gives two."""
        folder = self.root / "cases"
        _mount(folder)
        paths = sorted(path for path in folder.rglob("*.py") if not path.name.startswith(("_", ".")))
        owners: dict[str, Path] = {}
        for path in paths:
            if owners.setdefault(path.stem, path) != path:
                raise UsageError(f"{path}: {owners[path.stem]} has the same name. Rename one of them.")
        return [case for path in paths for case in self._load(folder, path)]

    def about(self, report: str) -> list[Case]:
        """The cases for `owner/repo#number`, an issue's URL, or a case's name."""
        wanted = report.strip().lower()
        if url := _REPORT_URL.fullmatch(wanted):
            wanted = f"{url[1]}#{url[2]}"
        return [case for case in self.cases if wanted in map(str.lower, (case.name, *case.reports))]

    def find(self, report: str) -> list[Case]:
        if not (found := self.about(report)):
            names = {name for case in self.cases for name in (case.name, *case.reports)}
            raise UsageError(f"No case for {report}.{near_matches(report.lower(), sorted(names))} See `repro list`.")
        return found

    def _load(self, folder: Path, path: Path) -> list[Case]:
        name = ".".join([PACKAGE, *path.relative_to(folder).with_suffix("").parts])
        try:
            module = importlib.import_module(name)
        except Exception as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
            line = lines[-1] if lines else getattr(error, "lineno", 1)
            fix = "Import libraries inside the function" if isinstance(error, ImportError) else "Correct that line"
            raise UsageError(f"{path}:{line}: {type(error).__name__}: {error}. {fix}.") from error
        title = (module.__doc__ or path.stem).strip().partition("\n")[0]
        cases = [
            Case(path.stem, title, path, name, attribute, value)
            for attribute, value in vars(module).items()
            if isinstance(value, Declaration) and value.body.__module__ == name
        ]
        if not cases or len({case.declared.distilled for case in cases}) < len(cases):
            raise UsageError(
                f"{path}: it needs one @case function, or one distilled and one real. See docs/adding-a-case.md."
            )
        for case in cases:
            try:
                _check(case, self.matrix)
            except (ValueError, TypeError, re.error) as error:
                place = f"{path}:{case.declared.body.__code__.co_firstlineno}"
                raise UsageError(f"{place}: {str(error).splitlines()[0]}. See docs/adding-a-case.md.") from error
        return cases


def check_editable(root: Path) -> None:
    if {"site-packages", "dist-packages"} & set(root.parts):
        raise UsageError("An installed catalogue is not changed. Work in a checkout, or name yours with --catalogue.")


def _mount(folder: Path) -> None:
    """Give the cases the package name that they have in the old interpreter."""
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    spec = importlib.machinery.ModuleSpec(PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    importlib.invalidate_caches()


def _check(case: Case, matrix: Matrix) -> None:
    declared = case.declared
    for report in [declared.report, *declared.duplicates]:
        if report is not None and not _REPORT.fullmatch(report):
            raise ValueError(f"write the report {report!r} as owner/repo#number")
    if not isinstance(declared.symptom, Raises | WrongValue | Hangs | Dies):
        raise ValueError("make the symptom a Raises, WrongValue, Hangs or Dies")
    subject = matrix.subjects.get(case.library) if case.needs else None
    if subject is None or not (subject.stacks or subject.releases):
        raise ValueError("the first of `needs` must be a subject that has releases or stacks in matrix.toml")
    for axis in set(declared.varies) - {"python", *matrix.subjects}:
        raise ValueError(f"`varies` has {axis}, which is neither python nor a subject in matrix.toml")
    for name, values in declared.params.items():
        plain = all(value is None or isinstance(value, str | int | float) for value in values)
        if name in (WRITER, "control", "tmp_path") or isinstance(values, str) or not values or not plain:
            raise ValueError(f"the parameter {name} needs a name of its own and a list of strings or numbers")
    code = declared.body.__code__
    arguments = set(code.co_varnames[: code.co_argcount])
    for name in arguments - {*declared.params, "control", "tmp_path"}:
        raise ValueError(f"the function takes {name}, which is not in `params`")
    for name in set(declared.params) - arguments:
        raise ValueError(f"`params` has {name}, which the function does not take")
    if case.has_control != ("control" in arguments):
        raise ValueError("a function takes `control` exactly if the case has a `workaround` or a `control`")
    for need in declared.param_needs.values():
        Requirement(need)
    for pattern in [*declared.causes, getattr(declared.symptom, "message", "")]:
        re.compile(pattern)
