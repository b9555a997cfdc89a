"""The tests that a change adds, edits or must not break."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from repro.model.job import Selection
from repro.sources import edited_tests, pytest_settings
from repro.sources.checkouts import Checkout
from repro.sources.imports import imports_of, loaded_with
from repro.sources.tests import Tests, folder_of
from repro.support import machine
from repro.workflows.changes import Change

GATE_FILES = 10


@dataclass(frozen=True)
class ChangeTests:
    edited: Tests
    """The head's tests that the change adds or edits."""
    unedited: Tests
    """The other tests in those files. Where there are none, those of the changed modules. As the head has them."""
    former: Tests
    """All of those files, and of those that it deletes, as the base has them."""
    shares_conftests: bool
    """Whether a test that is unedited is also run in the same way."""


def tests_of(checkout: Checkout, change: Change) -> ChangeTests:
    base, head = (checkout.project_files(revision) for revision in (change.base, change.head))
    old_files, new_files = edited_tests.test_files(base.others), edited_tests.test_files(head.others)
    conftests = {name: [one for one in _conftests_above(name) if one in head.others] for name in new_files}
    helpers = {name: loaded_with([name, *conftests[name]], head.others)[0] for name in new_files}
    found = {name: edited_tests.edited_in(name, helpers[name], head.others, base.others) for name in new_files}
    touched = [name for name in new_files if head.others[name] != base.others.get(name)]
    touched += [name for name in new_files if found[name] and name not in touched][:GATE_FILES]
    edited = {name: found[name] for name in touched if found[name]}
    changed_code = [
        name
        for name in head.library | base.library
        if name.endswith(".py") and head.library.get(name) != base.library.get(name)
    ]
    gate = touched or _tests_about(changed_code, new_files, head.others)
    test_code = list(dict.fromkeys(helper for name in gate for helper in helpers[name]))
    code = [*(head.others[name] for name in test_code), *(head.library.get(name, b"") for name in changed_code)]
    local = {name.partition("/")[0].removesuffix(".py") for name in (*head.library, *head.others)}
    local |= {posixpath.basename(name).removesuffix(".py") for name in test_code}
    options = pytest_settings.options(head.others)
    tests = Tests(
        "the tests that it adds or edits",
        folder_of(head.others),
        (),
        imports=frozenset(module.partition(".")[0] for module in imports_of(code)) - local,
        needed=frozenset(loaded_with(test_code, head.others | head.library)[1]) - local,
        optional=tuple(
            dict.fromkeys(need for side in (head, base) for need in pytest_settings.requirements(side.others))
        ),
        added=edited_tests.added_names(base.library, head.library),
        library=change.base.name,
    )
    shares = machine.cores() if len(gate) < machine.cores() else 1
    unedited = [
        Selection(name, unwanted=tuple(edited.get(name, ())), share=(share, shares), options=options)
        for name in gate
        for share in range(shares)
    ]
    former = [Selection(name, options=options) for name in old_files if name in gate or name not in new_files]
    return ChangeTests(
        replace(tests, selections=tuple(Selection(name, tuple(ids), options=options) for name, ids in edited.items())),
        replace(tests, selections=tuple(unedited)),
        replace(tests, folder=folder_of(base.others), selections=tuple(former)),
        all(head.others[one] == base.others.get(one) for name in gate for one in conftests[name]),
    )


def _conftests_above(file: str) -> list[str]:
    return [(folder / "conftest.py").as_posix() for folder in PurePosixPath(file).parents]


def _tests_about(modules: Sequence[str], candidates: Sequence[str], files: Mapping[str, bytes]) -> list[str]:
    """All of a small suite. Of a large one, those named after a changed module, then those that import one."""
    if len(candidates) <= GATE_FILES or not modules:
        return list(candidates) if modules else []
    dotted = {name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in modules}
    stems = {name.rpartition(".")[2] for name in dotted}
    named = [name for name in candidates if re.sub(r"^test_|(_test)?\.py$", "", posixpath.basename(name)) in stems]
    importing = [name for name in candidates if dotted & imports_of([files[name]])]
    return list(dict.fromkeys([*named, *importing]))[:GATE_FILES]
