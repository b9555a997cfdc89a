"""index.html in a real browser."""

import shutil
import warnings

import pytest
from playwright.sync_api import expect, sync_playwright
from sample_results import BASE, large, results, row, saying

from repro.model.results import CaseInfo
from repro.reporting.outputs import write_all

ERROR = "ValueError: Variable model/w of shape [4, 64] already exists"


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
    """Opens results offline. A script error, a breach of the policy or any request fails the test."""
    contexts, faults = [], []

    def visit(made, view="", **device):
        write_all(made, tmp_path)
        address = (tmp_path / "index.html").as_uri()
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


def sample():
    told = {"detail": ERROR, "traceback": 'File "lib/nets.py", in build_policy', "command": "pytest -k crash"}
    cells = row("pbbpp", pins={"base": "1.9.0"}, **told)
    for one in cells:
        one.versions = {"python": "3.6.15"}
    cells += row("ppppp", pins={"base": "1.9.0"}, control=True) + row(
        "xxxxx", pins={"base": "2.0.4"}, cause="No contrib"
    )
    cells += row("nn-bb", case="hang", pins={"base": "1.9.0"}, detail="timed out in lib:wait")
    cells += row("-bb---", BASE, case="hang", library="base", distilled=True)
    made = results(cells, title="It crashes", varies=["base"], workaround="Reload it")
    made.cases.append(CaseInfo(case="hang", report=None, library="lib", title="It hangs"))
    made.cases.append(CaseInfo(case="hang", report=None, library="base", title="Its mechanism", distilled=True))
    return made


def groups(page):
    sections = page.locator("#cases section").all()
    return {one.locator("h2").inner_text().rpartition(" ")[0]: one.locator("h3").all_inner_texts() for one in sections}


def test_a_visitor_picks_versions_and_can_share_the_view(visit):
    page = visit(sample())
    expect(page.locator("article").first).to_contain_text("lib 1.1.0 to 1.1.1 with base 1.9.0Fixfixed in 1.2.0")
    page.select_option("#pick-library", "lib")
    page.select_option("#pick-lib", "1.1.0")
    page.select_option("#pick-base", "1.9.0")
    picked = {
        "Affects you": ["It crashes"],
        "Shown in distilled form only": ["Its mechanism"],
        "Does not apply": ["It hangs"],
    }
    assert groups(page) == picked
    page.reload()
    assert groups(page) == picked
    page.go_back()
    expect(page.locator("#pick-base")).to_have_value("")


@pytest.mark.parametrize("view", ["lib=1.1.1&base=2.0.4", "lib=1.1.1&base=1.8.0", "lib=9.9&base=1.8.0"])
def test_blocked_and_not_run_are_never_an_all_clear(visit, view):
    assert groups(visit(sample(), f"library=lib&{view}")) == {
        "Cannot tell": ["It crashes", "It hangs", "Its mechanism"]
    }


def test_a_bug_that_needs_an_unpicked_version_is_not_yet_yours(visit):
    cells = row("bbbbb", pins={"base": "2.0.4"}) + row("ppppp", pins={"base": "1.9.0"})
    page = visit(results(cells, varies=["base"]), "lib=1.2.0")
    assert groups(page) == {"Depends on a version that you have not picked": ["crash"]}
    page.select_option("#pick-base", "1.9.0")
    assert groups(page) == {"Passes": ["crash"]}


def test_says_when_a_case_ran_beside_another_version(visit):
    page = visit(sample(), "library=lib&lib=1.2.0&base=2.0.4&case=hang")
    expect(page.locator("article").first).to_contain_text("bug run with base 1.9.0")


def test_search_finds_a_pasted_error(visit):
    page = visit(sample())
    for query, titles in [
        ("already EXISTS", ["It crashes"]),
        ("build_policy", ["It crashes"]),
        ("ValueError: Variable model/w of shape [17, 256] already exists", ["It crashes"]),
        ("ValueError: Variable mine/w of shape [17] already exists", ["It crashes"]),
        ("timed out", ["It hangs"]),
        ("segmentation fault", []),
    ]:
        page.fill("#search", query)
        expect(page.locator("article h3")).to_have_text(titles)
    page.reload()
    expect(page.locator("#search")).to_have_value("segmentation fault")
    expect(page.get_by_role("status")).to_contain_text("No case matches")


def test_a_cell_opens_and_closes_by_keyboard(visit):
    page = visit(sample())
    page.keyboard.press("/")
    page.keyboard.type("crashes")
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.locator("td a:focus", has_text="bug").count():
            break
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    for text in (ERROR, "build_policy", "pytest -k crash", "python 3.6.15"):
        expect(dialog).to_contain_text(text)
    link = page.url
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(page.locator("td a:focus")).to_have_text("bug")
    page.wait_for_url(lambda url: "cell=" not in url)
    page.goto(link)
    expect(dialog).to_contain_text("crash[lib-1.1.1-1.9.0]")


def test_a_cell_leads_to_its_neighbours_and_its_control(visit):
    page = visit(sample(), "cell=crash[lib-1.1.1-1.9.0]")
    page.select_option("#neighbour", "crash[lib-1.1.0-1.9.0]")
    page.click("#twin")
    expect(page.locator("#cell-title")).to_contain_text("pass crash[lib-1.1.0-1.9.0-control]")


def test_differences_come_first(visit):
    made = sample()
    made.cells[1].expected, made.partial = "pass", True
    page = visit(made, "cell=gone")
    expect(page.get_by_role("status")).to_have_text("This run has no cell gone.")
    expect(page.locator("main h2").first).to_have_text("1 cell differs from the record")
    expect(page.locator("#notices")).to_contain_text("partial")
    page.locator("#notices a").click()
    expect(page.get_by_role("dialog")).to_contain_text("Recordpass")


def test_the_full_size_fits_a_phone_in_the_dark(visit):
    page = visit(large(85, noisy=True), viewport={"width": 360, "height": 740}, color_scheme="dark")
    expect(page.locator("article")).to_have_count(85)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 23)")


def test_foreign_text_stays_text(visit):
    text = "</script><!--<script><img src=x onerror=alert(1)>\"'{{ 7 * 7 }} @me"
    page = visit(saying(f"\x1b[31m{text}\n::error::x ##[error]x"))
    page.locator("td a").first.click()
    expect(page.locator("dialog pre").first).to_contain_text(text)
    expect(page.locator("article h3").first).to_contain_text(text)
    assert page.locator("img, a:not([href^='#']):not([href^='https://github.com/owner/lib/'])").count() == 0
    assert page.locator("script").count() == 2
    shown = page.locator("body").inner_text()
    assert "\x1b" not in shown and "##[" not in page.content() and "\n::" not in shown
