"""index.html in a real browser."""

import pytest
from page_reading import facts, groups
from playwright.sync_api import expect
from sample_results import BASE, large, results, row, saying

from repro.model.results import CaseInfo

ERROR = "ValueError: Variable model/w of shape [4, 64] already exists"


def sample():
    told = {"detail": ERROR, "traceback": 'File "lib/nets.py", in build_policy', "command": "repro run --cell=crash"}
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


def test_a_visitor_picks_versions_and_can_share_the_view(visit):
    page = visit(sample())
    expect(page.locator("article").first).to_contain_text("lib 1.1.0 to 1.1.1 with base 1.9.0Fixfixed in 1.2.0")
    page.select_option("#pick-library", "lib")
    page.select_option("#pick-lib", "1.1.0")
    page.select_option("#pick-base", "1.9.0")
    picked = {
        "Affects you": ["It crashes"],
        "Shown in distilled form only": ["Its mechanism"],
        "Cannot tell": ["It hangs"],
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
    page = visit(sample(), "library=lib&lib=1.2.0&base=1.8.0&case=hang")
    expect(page.locator("article").first).to_contain_text("bug run with base 1.9.0")


def test_search_works_on_results_that_do_not_give_the_symptom(visit):
    page = visit(sample())
    for query, titles in [
        ("already EXISTS", ["It crashes"]),
        ("build_policy", ["It crashes"]),
        ("ValueError: Variable model/w of shape [17, 256] already exists", ["It crashes"]),
        ("ValueError: Variable mine/w of shape [17] is missing", []),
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
    for text in (ERROR, "build_policy", "repro run --cell=crash", "python 3.6.15"):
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


def test_a_bug_has_its_remedy_or_says_that_none_is_known(visit):
    cells = row("bbbbb", pins={"base": "2.0.4"}) + row("ppppp", pins={"base": "1.9.0"}) + row("bbbbb", case="hang")
    page = visit(results(cells, varies=["base"], workaround="Never tried"), "lib=1.2.0&base=2.0.4")
    assert [facts(page, case)["Remedy"] for case in ("crash", "hang")] == ["Use base 1.9.0", "none known"]


def test_duplicates_are_shown_and_each_number_finds_the_case(visit):
    made = results(
        row("bbbbb") + row("bbbbb", case="hang", report="owner/lib#71"), duplicates=["owner/lib#81", "a-b/c-d#9"]
    )
    page = visit(made)
    expect(page.locator(".source").first).to_contain_text("owner/lib#7also reported as owner/lib#81a-b/c-d#9")
    expect(page.get_by_role("link", name="a-b/c-d#9")).to_have_attribute("href", "https://github.com/a-b/c-d/issues/9")
    for query in (
        "7",
        "#81",
        "owner/lib#81",
        "A-B/c-d#9",
        "c-d#9",
        "https://github.com/a-b/c-d/issues/9#issuecomment-1",
    ):
        page.fill("#search", query)
        expect(page.locator("article h3")).to_have_text(["crash"])
    for query in ("8", "owner/lib#9"):
        page.fill("#search", query)
        expect(page.locator("article")).to_have_count(0)


def test_back_does_not_open_a_closed_cell_again(visit):
    page = visit(sample())
    page.select_option("#pick-library", "lib")
    page.locator("td a", has_text="bug").first.click()
    page.select_option("#neighbour", "crash[lib-1.1.0-1.9.0]")
    page.click("#twin")
    page.click("#close")
    page.wait_for_url(lambda url: url.endswith("#library=lib"))
    page.go_back()
    expect(page.locator("#pick-library")).to_have_value("")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_back_closes_an_open_cell_and_a_linked_cell_closes_onto_the_list(visit):
    page = visit(sample(), "cell=crash[lib-1.1.1-1.9.0]")
    page.click("#close")
    page.wait_for_url(lambda url: url.endswith("index.html#"))
    page.locator("td a").first.click()
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("article")).to_have_count(3)


def test_back_undoes_a_search_in_one_step(visit):
    page = visit(sample())
    page.locator("#search").press_sequentially("hangs")
    expect(page.locator("article")).to_have_count(1)
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("article")).to_have_count(3)


def test_a_selection_that_ends_outside_leaves_the_cell_open(visit):
    page = visit(sample(), "cell=crash[lib-1.1.1-1.9.0]")
    command = page.locator("dialog pre").first.bounding_box()
    page.mouse.move(command["x"] + 300, command["y"] + 20)
    page.mouse.down()
    page.mouse.move(5, command["y"] + 20, steps=4)
    page.mouse.up()
    assert "repro run" in page.evaluate("getSelection().toString()")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.click(5, 5)
    expect(page.get_by_role("dialog")).to_be_hidden()
