"""A script: a reporter's own code, run as it is."""

import ast
import importlib.util
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from repro.judging.scripts import ScriptRules, judge_script
from repro.model.cells import Cell
from repro.model.constraints import Constraints
from repro.model.environment import Environment
from repro.model.job import Folder, Task
from repro.model.judgement import Judgement
from repro.model.observation import Observation
from repro.model.reproduction import Tested
from repro.model.results import WRITER, CaseInfo
from repro.model.revision import Revision
from repro.sources.imports import imports_of, last_name
from repro.sources.script_files import ScriptFiles, Trust, parse
from repro.support.errors import UsageError, near_matches
from repro.support.files import walk
from repro.support.standard_library import STANDARD_MODULES

SCRIPT_LIMIT = 2**20
OLDEST_PYTHON = 6
_REPORTS_SCRIPT = "reported.py"


@dataclass(frozen=True, eq=False)
class Script:
    path: Path
    folder: Folder
    place: str
    """Its name in the folder."""
    rules: ScriptRules
    imports: frozenset[str]
    oldest_python: int
    """The first minor version whose grammar it fits."""
    library: str = ""
    varies: tuple[str, ...] = ()
    writer: Script | None = None
    """The script whose files, from every release, it starts with."""
    setting: Constraints = field(default_factory=Constraints)
    """What a report says of the reporter's environment."""
    report: str | None = None
    intermittent = 0
    knows_its_axes = False

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def has_writer(self) -> bool:
        return self.writer is not None

    @property
    def causes(self) -> Mapping[str, str]:
        return {}

    @cached_property
    def info(self) -> CaseInfo:
        symptom = self.rules.match or (
            "what the report describes" if self.rules.reported else "a failure of the library"
        )
        return CaseInfo(
            case=self.name,
            report=self.report,
            title=self.path.name,
            library=self.library,
            symptom=symptom,
            varies=[*self.varies],
            reporter=self.setting.likely,
        )

    def about(self, library: str, varies: Sequence[str] = ()) -> Script:
        rules = replace(self.rules, subject_is_python=library == "python")
        writer = self.writer and self.writer.about(library, varies)
        return replace(self, library=library, varies=tuple(varies), rules=rules, writer=writer)

    def with_files(self, listed: Sequence[Path]) -> Script:
        """Each lies beside it, under its own name."""
        files = dict(self.folder.files)
        for path in listed:
            if not path.exists():
                raise UsageError(f"--with-file: there is no {path}. Check the path.")
            found = [Path(entry.path) for entry in walk(path)] if path.is_dir() else [path]
            files |= {file.relative_to(path.parent).as_posix(): file for file in found}
        return replace(self, folder=Folder(files))

    def constrain(self, flags: Constraints) -> Constraints:
        flags = self.writer.constrain(flags) if self.writer else flags
        told = {
            name: getattr(self.setting, name) for name in ("needs", "optional", "stated", "stated_with", "not_before")
        }
        flags = flags.changed(imports=tuple(sorted({*flags.imports, *self.imports})), **told)
        # Where Python is under test, that it cannot read the script is an answer.
        is_any = self.oldest_python == OLDEST_PYTHON or "python" in (self.library, *self.varies)
        return flags if is_any else flags.with_pythons(f">=3.{self.oldest_python}")

    def inapplicable(self, revision: Revision) -> str:
        return ""

    def cells(self, environments: Sequence[Environment]) -> list[Cell]:
        if self.writer is None:
            return [Cell(self, environment) for environment in environments]
        writers = [Cell(self.writer, environment, writes=True) for environment in environments]
        return [
            Cell(self, environment, {WRITER: writer.environment.subject.id}, writer=writer)
            for environment in environments
            for writer in writers
            if writer.environment.is_level_with(environment, self.varies)
        ]

    def task(self, cell: Cell) -> Task:
        return Task(folder=self.folder, script=self.place, fresh=True)

    def judge(self, cell: Cell, seen: Observation, tested: Tested) -> Judgement:
        return judge_script(seen, self.rules, tested.subject)


def check_readable(path: Path, match: str | None) -> None:
    if not path.is_file():
        beside = [str(other) for other in path.parent.glob("*.py")]
        raise UsageError(f"There is no script {path}.{near_matches(str(path), beside) or ' Check the path.'}")
    if path.stat().st_size > SCRIPT_LIMIT:
        raise UsageError(f"{path} is larger than the limit of 1 MiB. Move its data to a file beside it.")
    check_pattern(match)


def check_pattern(match: str | None) -> None:
    try:
        re.compile(match or "")
    except re.error as error:
        raise UsageError(f"--match is not a regular expression: {error}. Escape its special characters.") from error


def read_script(path: Path, match: str | None, listed: Sequence[Path], trust: Trust) -> Script:
    """It is read, not run."""
    check_readable(path, match)
    code = _read(path)
    _refuse_if_nothing_runs(path, _parsed(code, path)[0])
    return script_of(code, path.resolve(), match, ScriptFiles(path.resolve(), listed, trust))


def script_of(code: bytes, path: Path, match: str | None, beside: ScriptFiles | None = None) -> Script:
    """`path` names it. With nothing `beside` it, it gets no file at all."""
    tree, oldest = _parsed(code, path)
    paths = [file for file in beside.paths if file != path] if beside else []
    root = Path(os.path.commonpath([path.parent, *(file.parent for file in paths)]))
    # A report's own name could hide a module, such as the one that it is about.
    place = (path if path.suffix.lower() == ".py" else path.with_name(_REPORTS_SCRIPT)).relative_to(root).as_posix()
    folder = Folder({**{file.relative_to(root).as_posix(): file for file in paths}, place: code})
    rules = ScriptRules(
        match,
        argument_lines=_argument_lines(tree) if b"argv" in code else frozenset(),
        last_statement=tree.body[-1].lineno,
        lines=code.decode(errors="replace").split("\n"),
    )
    imports = beside.imports if beside else {module.partition(".")[0] for module in imports_of([code])}
    return Script(path, folder, place, rules, frozenset(imports - STANDARD_MODULES), oldest)


def read_script_text(path: Path) -> str:
    check_readable(path, None)
    _parsed(_read(path), path)
    return importlib.util.decode_source(_read(path))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Make it readable.") from error


@lru_cache(maxsize=2)
def _parsed(code: bytes, path: Path) -> tuple[ast.Module, int]:
    failure = ""
    for minor in range(OLDEST_PYTHON, sys.version_info.minor + 1):
        try:
            tree = parse(code, (3, minor))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            failure = f"{path}:{getattr(error, 'lineno', None) or 1}: {getattr(error, 'msg', error)}"
        else:
            return tree, minor
    raise UsageError(f"The script does not parse: {failure}. Correct it; it must be Python, saved as UTF-8.")


def holds_tests(path: Path) -> bool:
    """Whether it defines tests that nothing in it calls."""
    tree, _ = _parsed(_read(path), path)
    tests = {node.name for node in _definitions(tree) if _is_test(node)}
    if not tests:
        return False
    is_named_so = re.fullmatch(r"test_.*|.*_test", path.stem) or "pytest" in imports_of([path.read_bytes()])
    if not is_named_so and any(isinstance(node, ast.Expr | ast.If | ast.For | ast.While) for node in tree.body[1:]):
        # In a script that does its own work, `test(model)` is a helper that it happens not to call.
        tests -= {node.name for node in tree.body if isinstance(node, ast.FunctionDef) and node.args.args}
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return bool(tests - used) and not {"globals", "vars", "locals"} & used


def _definitions(tree: ast.Module) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    return [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)]


def _refuse_if_nothing_runs(path: Path, tree: ast.Module) -> None:
    """Such a file would pass on every release, and show nothing."""
    definitions = _definitions(tree)
    statements = [
        node for node in tree.body if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]
    acting = [
        node for node in statements if node not in definitions and not isinstance(node, ast.Import | ast.ImportFrom)
    ]
    functions = [node for node in definitions if not isinstance(node, ast.ClassDef) and not node.decorator_list]
    if not statements or (functions and not acting and len(functions) == len(definitions)):
        raise UsageError(f"{path} runs nothing. End it with the call that fails.")


def _is_test(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(isinstance(inner, ast.FunctionDef) and inner.name.startswith("test") for inner in node.body) and (
            node.name.startswith("Test") or any("TestCase" in ast.unparse(base) for base in node.bases)
        )
    return node.name.startswith("test")


def _argument_lines(tree: ast.Module) -> frozenset[int]:
    def reads_arguments(node: ast.AST) -> bool:
        return any(last_name(inner) == "argv" for inner in ast.walk(node))

    lines: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and reads_arguments(node.test):
            leaving = [one for one in (*node.body, *node.orelse) if isinstance(one, ast.Raise | ast.Expr)]
            lines.update(line for one in leaving for line in range(one.lineno, (one.end_lineno or one.lineno) + 1))
        elif (isinstance(node, ast.Assert | ast.Assign) and reads_arguments(node)) or (
            isinstance(node, ast.Subscript) and reads_arguments(node.value)
        ):
            lines.add(node.lineno)
    return frozenset(lines)
