"""pytest loads this wherever we are installed. It loads the plugin only if a catalogue is among the arguments, so
that no other test suite gets our options. PYTEST_DONT_REWRITE"""

from pathlib import Path

import pytest

from repro.plugin import catalogues_in

_SOURCE_FORM = (
    "pytest takes the folder after `--source` for one of tests, and would obey its settings. "
    "Write --source=PATH, or use `repro run`."
)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    paths = [argument for argument in args if not argument.startswith("-")]
    start = early_config.invocation_params.dir
    named = catalogues_in(start, paths) if paths else set[Path]()
    if named or catalogues_in(early_config.rootpath, early_config.getini("testpaths")) or catalogues_in(start, ["."]):
        if "--source" in args:
            raise pytest.UsageError(_SOURCE_FORM)
        early_config.pluginmanager.import_plugin("repro.plugin")
