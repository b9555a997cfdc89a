import shutil
import warnings

import pytest
from playwright.sync_api import sync_playwright

from repro.catalogue.cases import Catalogue
from repro.model.results import Results
from repro.reporting.outputs import write_all
from repro.workflows.recorded import recorded_results


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        warnings.warn("index.html is not tested: there is no chromium on PATH.", stacklevel=1)
        pytest.skip("Install chromium to test index.html.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens results, or a folder of tables, offline. A script error, a breach of the policy or any request fails."""
    contexts, faults = [], []

    def visit(made, view="", **device):
        if isinstance(made, Results):
            write_all(made, tmp_path)
        address = ((tmp_path if isinstance(made, Results) else made) / "index.html").as_uri()
        contexts.append(browser.new_context(offline=True, **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(f"{address}#{view}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """The folder of the built-in record's tables."""
    folder, catalogue = tmp_path_factory.mktemp("record"), Catalogue()
    write_all(recorded_results(catalogue, catalogue.cases), folder)
    return folder
