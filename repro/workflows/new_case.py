"""`new`: from a reproduction that shows its bug to a case in a catalogue."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from repro.api.symptoms import Dies, Raises, WrongValue
from repro.catalogue import is_catalogue
from repro.catalogue.cases import Catalogue
from repro.catalogue.editing import add_releases
from repro.issues.case_text import Asserted, NewCase, assertion_at, case_text, is_plain_value
from repro.issues.paste import lines_of
from repro.issues.threads import Issue, fenced
from repro.issues.tracebacks import parse
from repro.judging.printed import Lines
from repro.judging.reported import message_pattern
from repro.model.artifacts import module_name
from repro.model.constraints import Constraints, parsed
from repro.model.job import Folder
from repro.model.results import CellResult
from repro.model.revision import Revision
from repro.planning.constraints import merged
from repro.running.runner import Runner
from repro.sources.scripts import Script, read_script_text
from repro.support import files
from repro.support.errors import ReproError, UsageError
from repro.workflows.following import Followed, follow, releases_to_search
from repro.workflows.reading import Reading
from repro.workflows.trials import Trial, settle
from repro.workflows.try_ import cells_at

# With more releases than this, a new subject gets only those that the search ran.
LISTED_WHOLE = 12
NAME_WORDS = 5
VALUE_LIMIT = 80
_MARK = "The value that is compared:"


def script_as_issue(text: str) -> Issue:
    """A test's node id stands for the file with a call of that test."""
    name, _, node = text.partition("::")
    code = read_script_text(Path(name))
    functions = {one.name: one for one in ast.parse(code).body if isinstance(one, ast.FunctionDef)}
    if node and (node not in functions or functions[node].args.args):
        raise UsageError(f"{name} has no function {node} that takes no fixtures. Write the test as a script.")
    return Issue(
        node.removeprefix("test_") or Path(name).stem,
        (fenced(f"{code}\n{node}()" if node else code, "python"),),
        is_a_script=True,
    )


def write_case(reading: Reading, need: Requirement | None, flags: Constraints, root: Path, name: str | None) -> Path:
    """With the releases that it needs in the matrix. Nothing is written unless the bug was reproduced."""
    title = _title(reading.issue)
    name = name or _name(
        title if title and re.fullmatch(r"(?i)issue|report|bug|.*\d+", reading.issue.name) else reading.issue.name
    )
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII):
        raise UsageError(f"{name!r} cannot name a case. Pass --name with lower-case words and underscores.")
    if taken := [*(root / "cases").rglob(f"{name}.py")]:
        raise UsageError(f"{taken[0]} is there already. Choose another name with --name.")
    found = follow(reading, [need] if need else [], flags, runs_all=False)
    script, library = found.reproduction, found.library
    if not (found.reproduced_on and found.draft and library and isinstance(script, Script)):
        raise ReproError(f"It was not reproduced, so no case was written. {' '.join(found.questions)}")
    if len(script.folder.files) > 1:
        raise UsageError("A case is one file. Put what the script reads into its code.")
    offered = {one.subject.id: one for one in releases_to_search(reading, need or Requirement(library))}
    shown = next(cell for cell in found.results.cells if cell.subject.id == found.reproduced_on)
    symptom, lines = _symptom(shown, script, name, reading.runner)
    revision, asserted = offered[found.reproduced_on], None
    if isinstance(symptom, Raises) and symptom == Raises("AssertionError", symptom.message, f"*.{name}:*") and lines:
        asserted = _asserted(reading.runner, script, found.draft.code, lines[-1], revision, flags)
    if asserted:
        symptom, lines = WrongValue(f"{asserted.actual[:60]} is wrong"), [asserted.line]
    case = NewCase(
        name,
        title or name.replace("_", " ").capitalize(),
        reading.issue.report,
        [library, *_needs(reading.runner, script, revision, flags)],
        ({library: found.reporters_release} if found.reporters_release else {}) | script.setting.likely,
        found.draft.code,
        symptom,
        lines,
        _wrong_lines(found, script),
        asserted,
    )
    text = case_text(case)
    is_new = not is_catalogue(root) or library not in Catalogue(root).matrix.subjects
    add_releases(root, library, _releases(found, list(offered), is_new))
    files.write(path := root / "cases" / module_name(library) / f"{name}.py", text)
    return path


def _title(issue: Issue) -> str:
    heading = re.match(r"# +(.+)", issue.posts[0].strip())
    title = re.sub(r"^\W*\[[^\]]*\]\W*", "", heading[1]) if heading else ""
    return "" if re.fullmatch(r"(?i)\W*(description|bug|describe the bug)\W*", title) else title


def _name(words: str) -> str:
    return "_".join(re.findall(r"[a-z][a-z0-9]*", words.lower())[:NAME_WORDS])


def _symptom(
    shown: CellResult, script: Script, name: str, runner: Runner
) -> tuple[Raises | Dies | WrongValue, list[int]]:
    """And the script's lines that it passed through."""
    if crash := re.fullmatch(r"killed by (\w+)", shown.detail):
        return Dies(crash[1]), []
    if shown.detail.startswith("it prints"):
        return WrongValue("it prints the reported value"), []
    matrix = runner.catalogue.matrix
    failures = [one for one in parse(lines_of(shown.traceback), matrix.message_appendix).failures if one.frames]
    if not failures:
        raise ReproError(
            f"No symptom of a case fits this: {shown.detail}. Write it by hand; see docs/adding-a-case.md."
        )
    failure = failures[-1]
    places = [
        (frame.path.removesuffix(".py").removesuffix("/__init__").replace("/", "."), frame) for frame in failure.frames
    ]
    foreign = [(module, frame) for module, frame in places if frame.path != script.place and frame.path[0] != "<"]
    inside = [pair for pair in foreign if pair[0].partition(".")[0] in matrix.modules_of(script.library)] or foreign
    place = f"{inside[-1][0]}:{inside[-1][1].function}" if inside else f"*.{name}:*"
    own_lines = [frame.line for frame in failure.frames if frame.path == script.place]
    return Raises(failure.type, message_pattern(failure.message), place), own_lines


def _asserted(
    runner: Runner, script: Script, code: str, line: int, revision: Revision, flags: Constraints
) -> Asserted | None:
    """For an equality, two more runs show the wrong value. If it is not plain and steady, any other value counts."""
    told = assertion_at(code, line)
    if told is None or told.wrong:
        return told
    lines = code.split("\n")
    indent = lines[told.line - 1][: -len(lines[told.line - 1].lstrip())]
    lines.insert(told.line - 1, f"{indent}print({_MARK!r}, ascii({told.actual}))")
    probe = replace(script, folder=Folder({script.place: "\n".join(lines).encode()}))
    (cell,) = _tried(runner, probe, revision, flags).cells
    runner.run([again := cell.again(1)])
    (value, *others) = {runner.printed(one).rpartition(f"{_MARK} ")[2].partition("\n")[0] for one in (cell, again)}
    is_usable = not others and len(value) <= VALUE_LIMIT and _MARK in runner.printed(cell) and is_plain_value(value)
    if is_usable:
        return replace(told, wrong=value)
    return Asserted(told.line, f"bool(({told.actual}) == ({told.right}))", "True")


def _tried(runner: Runner, script: Script, revision: Revision, flags: Constraints) -> Trial:
    constraints = merged(runner.catalogue.matrix, script, flags, [revision.name])
    trial = Trial(constraints, lambda wanted: cells_at(runner, script, [(revision,)], wanted))
    settle(runner, [trial])
    return trial


def _wrong_lines(found: Followed, script: Script) -> Lines:
    outputs = script.rules.reported.outputs if script.rules.reported else ()
    return next((one.wrong for one in outputs if not found.printed or one.is_in(found.printed[0].lines)), ())


def _needs(runner: Runner, script: Script, revision: Revision, flags: Constraints) -> list[str]:
    """The packages that were added, and of the reporter's versions those without which the bug does not show."""
    told, matrix = script.setting, runner.catalogue.matrix
    plain = Constraints(optional=told.optional, needs=told.needs, stated_with=told.stated_with)
    python = {name: pin for name, pin in told.likely.items() if name == "python"}
    options = [plain, *(plain.changed(stated=(pin,)) for pin in told.stated), plain.changed(likely=python), told]
    for setting in options:
        trial = _tried(runner, replace(script, setting=setting), revision, flags)
        if trial.results[0].verdict == "bug":
            break
    environment, imported = trial.cells[0].environment, trial.results[0].versions
    bare = runner.planner.environment(revision, Constraints(home=trial.constraints.home))
    pins = {parsed(text).name: text for text in (*setting.stated, *flags.flags)}

    def is_enough(name: str) -> bool:
        alone = plain.changed(stated=(f"{name}=={environment.versions[name]}",))
        return _tried(runner, replace(script, setting=alone), revision, flags).results[0].verdict == "bug"

    if setting.not_before:
        # A case's packages are those of each release's day, so what has moved since is named.
        moved = [
            name
            for name in bare.asked_for
            if environment.versions.get(name) not in (None, bare.versions.get(name)) and name not in pins
        ]
        needed = next(([name] for name in moved if is_enough(name)), moved)
        pins |= {name: f"{name}>={environment.versions[name]}" for name in needed}
    # Another release may not declare a library that the script imports for itself.
    own = [name for name in map(matrix.package_of, sorted(script.imports)) if name and not matrix.is_general(name)]
    added = [name for name in environment.asked_for if name not in bare.asked_for and name in imported]
    named = {name: name for name in (*own, *added) if name != revision.name}
    return [
        *(named | pins).values(),
        *([f"python=={environment.stack.python}.*"] if "python" in setting.likely else []),
    ]


def _releases(found: Followed, offered: Sequence[str], is_new: bool) -> list[str]:
    if not is_new:
        return [version for version in (found.reproduced_on, found.fixed_in) if version]
    later = [version for version in offered if Version(version) >= Version(found.reproduced_on or "0")]
    return later if len(later) <= LISTED_WHOLE else [cell.subject.id for cell in found.results.cells]
