"""The evidence that a change brings itself: its tests, and the reports that it says it closes."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from repro.catalogue.case import Case
from repro.catalogue.cases import Catalogue
from repro.model.job import Selection
from repro.planning.selection import cases_for
from repro.sources import edited_tests, pytest_settings
from repro.sources.checkouts import Checkout
from repro.sources.tests import Tests, folder_of
from repro.support import machine
from repro.workflows.changes import Change

GATE_FILES = 10
# GitHub's keywords.
_CLOSES = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?://github\.com/)?([\w.-]+/[\w.-]+)?(?:#|/issues/)(\d+)"
)


@dataclass(frozen=True)
class ChangeTests:
    edited: Tests
    """The head's tests that the change adds or edits."""
    unedited: Tests
    """The other tests in those files. Where there are none, those of the changed modules. As the head has them."""
    former: Tests
    """The tests that it edits or deletes, as the base has them."""


def tests_of(checkout: Checkout, change: Change) -> ChangeTests:
    base, head = (checkout.project_files(revision) for revision in (change.base, change.head))
    old_files, new_files = edited_tests.test_files(base.others), edited_tests.test_files(head.others)
    touched = [name for name in new_files if head.others[name] != base.others.get(name)]
    edited = {name: edited_tests.edited_in(name, head.others, base.others) for name in touched}
    former = {
        name: edited_tests.edited_in(name, base.others, head.others)
        for name in old_files
        if base.others[name] != head.others.get(name)
    }
    changed_code = [
        name
        for name in head.library | base.library
        if name.endswith(".py") and head.library.get(name) != base.library.get(name)
    ]
    gate = touched or _tests_about(changed_code, new_files, head.others)
    helpers = [name for name in head.others if name.endswith("conftest.py")]
    code = [*(head.others[name] for name in (*gate, *helpers)), *(head.library.get(name, b"") for name in changed_code)]
    local = {name.partition("/")[0].removesuffix(".py") for name in (*head.library, *head.others)}
    local |= {
        posixpath.basename(name).removesuffix(".py")
        for name in head.others
        if posixpath.dirname(name) in map(posixpath.dirname, gate)
    }
    imports = frozenset(module.partition(".")[0] for module in edited_tests.imports_of(code)) - local
    options = pytest_settings.options(head.others)
    tests = Tests(
        "the tests that it adds or edits",
        folder_of(head.others),
        (),
        imports,
        pytest_settings.requirements(head.others),
        added=edited_tests.added_names(base.library, head.library),
        library=change.base.name,
    )
    shares = machine.cores() if len(gate) < machine.cores() else 1
    return ChangeTests(
        replace(
            tests, selections=tuple(Selection(name, tuple(ids), options=options) for name, ids in edited.items() if ids)
        ),
        replace(
            tests,
            selections=tuple(
                Selection(name, unwanted=tuple(edited.get(name, ())), share=(share, shares), options=options)
                for name in gate
                for share in range(shares)
            ),
        ),
        replace(
            tests,
            folder=folder_of(base.others),
            selections=tuple(Selection(name, tuple(ids), options=options) for name, ids in former.items() if ids),
        ),
    )


def closed_cases(catalogue: Catalogue, checkout: Checkout, change: Change, description: str) -> list[Case]:
    """A bare number means the tracker that has the library's name."""
    said = _CLOSES.findall(f"{description}\n{checkout.messages(change.base, change.head)}")

    def is_named(case: Case) -> bool:
        tracker, _, number = (case.declared.report or "").lower().partition("#")
        is_own = tracker.partition("/")[2] == case.library
        return any(
            number == told and (repository.lower() == tracker or (not repository and is_own))
            for repository, told in said
        )

    return [case for case in cases_for(catalogue, change.base.name) if is_named(case)]


def _tests_about(modules: Sequence[str], candidates: Sequence[str], files: Mapping[str, bytes]) -> list[str]:
    """All of a small suite. Of a large one, those named after a changed module, then those that import one."""
    if len(candidates) <= GATE_FILES or not modules:
        return list(candidates) if modules else []
    dotted = {name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in modules}
    stems = {name.rpartition(".")[2] for name in dotted}
    named = [name for name in candidates if re.sub(r"^test_|(_test)?\.py$", "", posixpath.basename(name)) in stems]
    importing = [name for name in candidates if dotted & edited_tests.imports_of([files[name]])]
    return list(dict.fromkeys([*named, *importing]))[:GATE_FILES]
