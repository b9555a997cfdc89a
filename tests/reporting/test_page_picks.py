"""Picking versions on the page of the built-in record. `repro affected` must say the same."""

import random
from urllib.parse import urlencode

import pytest
from page_reading import card, facts, group_of, named_groups
from playwright.sync_api import expect

from repro.catalogue.cases import Catalogue
from repro.workflows.affected import affected

SB = "library=stable-baselines&stable-baselines="
PHONE = {"viewport": {"width": 390, "height": 844}}
HEADINGS = {
    "cases": "Affects you",
    "depends": "Depends on a version that you have not picked",
    "distilled": "Shown in distilled form only",
    "cannot_tell": "Cannot tell",
    "passes": "Passes",
}
GO_TO = """view => new Promise((drawn) => {
    addEventListener("hashchange", () => drawn(), { once: true });
    location.hash = view;
})"""
CARDS = """() => [...document.querySelectorAll("article")].map((card) => {
    const remedy = [...card.querySelectorAll("dt")].find((name) => name.textContent === "Remedy")?.nextSibling;
    return [
        card.parentNode.querySelector("h2").firstChild.data,
        card.querySelector(".source code").textContent,
        card.querySelector(".standing p")?.textContent.slice(0, -1) ?? "",
        [...(remedy?.querySelector("ul") ?? remedy)?.childNodes ?? []].map((node) => node.textContent),
    ];
})"""


def test_a_release_that_the_case_cannot_run_on_is_not_called_unaffected(visit, record):
    page = visit(record, f"{SB}2.8.0&gym=0.26.2")
    assert group_of(page, "new_gym_log_level") in ("Cannot tell", "Affects you")
    assert group_of(page, "evaluate_resets_twice") == "Cannot tell"
    assert "cannot run on this release" in facts(page, "evaluate_resets_twice")["Your versions"]


def test_every_picked_package_counts(visit, record):
    page = visit(record, f"{SB}2.9.0")
    page.select_option("#pick-gym", "0.21.0")
    page.select_option("#pick-tensorflow", "1.15.5")
    yours = named_groups(page)["Affects you"]
    assert {case.library for case in Catalogue().cases if case.name in yours} == {"stable-baselines", "gym"}
    assert group_of(page, "ones_on_new_numpy") == HEADINGS["depends"]
    page.select_option("#pick-numpy", "1.21.6")
    page.select_option("#pick-python", "3.7")
    assert group_of(page, "ones_on_new_numpy") == "Affects you"


@pytest.mark.parametrize("release", ["2.9.0", "2.0.0", ""])
def test_it_first_says_that_versions_do_not_go_together(visit, record, release):
    page = visit(record, f"{SB}{release}&tensorflow=2.6.2")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("and tensorflow 2.6.2 do not go together. The library cannot be imported")
    expect(alert).to_be_in_viewport()
    assert "Passes" not in named_groups(page)
    assert named_groups(page).get("Affects you", []) == ["import_on_tensorflow_2"] * bool(release)
    page.select_option("#pick-tensorflow", "1.15.5")
    expect(page.locator("#clashes p")).to_have_count(0)


def test_every_bug_has_a_remedy_or_none_known(visit, record):
    page = visit(record, f"{SB}2.9.0&gym=0.26.2&tensorflow=1.15.5")
    remedies = {name: remedy for title, name, _, remedy in page.evaluate(CARDS) if title == "Affects you"}
    assert all(remedies.values()) and ["none known"] in remedies.values()
    assert any(one.startswith("Use gym") and "0.21.0" in one for one in remedies["new_gym_log_level"])
    assert remedies["evaluate_resets_twice"][0] == "Upgrade stable-baselines: it passes on 2.10.1 to 2.10.2"


def test_the_writer_can_be_picked_and_gaps_are_named(visit, record):
    page, case = visit(record, f"{SB}2.10.2"), "checkpoint_across_releases"
    assert group_of(page, case) == HEADINGS["depends"]
    page.get_by_label("files written by stable-baselines").first.select_option("2.5.0")
    told = facts(page, case)
    assert group_of(page, case) == "Affects you"
    assert told["Your versions"].startswith("bug DDPG") and "pass PPO2" in told["Your versions"]
    assert told["Run for"].startswith("algo ") and "only. Nothing is known of" in told["Run for"]
    expect(card(page, case).locator(".yours", has_text="bug")).to_have_count(1)


def test_a_version_can_be_typed(visit, record):
    page = visit(record, "library=stable-baselines")
    page.focus("#pick-library")
    page.keyboard.press("Tab")
    # All at once, since a browser forgets the keys after a second.
    page.keyboard.type("2.9.0")
    expect(page.locator("#pick-stable-baselines")).to_have_value("2.9.0")
    expect(page.locator("#pick-stable-baselines")).to_be_focused()
    page.go_back()
    expect(page.locator("#pick-stable-baselines")).to_have_value("")


def test_a_phone_shows_the_key_the_own_column_and_close(visit, record):
    page = visit(record, f"{SB}2.10.2&stable-baselines-writer=2.5.0&tensorflow=1.15.5", **PHONE)
    expect(page.locator(".key")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    edges = page.locator(".yours").evaluate_all("all => all.map((one) => one.getBoundingClientRect().right)")
    assert edges and max(edges) <= 390
    card(page, "checkpoint_across_releases").locator(".yours", has_text="bug").click()
    page.locator("dialog pre").last.scroll_into_view_if_needed()
    expect(page.locator("#close")).to_be_in_viewport(ratio=1)
    assert page.get_by_role("dialog").evaluate("dialog => dialog.scrollWidth") == 390


def test_the_page_and_the_command_agree(visit, record, tmp_path):
    page, catalogue, chance = visit(record), Catalogue(), random.Random(0)
    data = page.evaluate("JSON.parse(document.getElementById('data').textContent)")
    recorded = sorted({form["library"] for form in data["forms"] if form["columns"]})
    compared = set()
    for number, library in enumerate([*recorded, *["stable-baselines"] * 3] * 3):
        others = [name for name, _ in data["pickers"][library] if name != library and chance.random() < 0.6]
        ran = [cell["subject"] for cell in data["cells"] if data["forms"][cell["form"]]["library"] == library]
        picks = {name: chance.choice(data["choices"][name]) for name in others} | {library: chance.choice(ran)}
        # A requirements file cannot say that a package is absent, and --written-by is for all libraries.
        picks = {name: "1.0" if one == "installed" else one for name, one in picks.items() if one != "none"}
        writer = picks.get(f"{library}-writer")
        picks |= {name: writer for name in data["choices"] if name.endswith("-writer") and writer}
        file = tmp_path / "requirements.txt"
        file.write_text("".join(f"{name}=={one}\n" for name, one in picks.items() if not name.endswith("-writer")))
        answer = affected(catalogue, file, None, writer)
        page.evaluate(GO_TO, urlencode(picks | {"round": number}))
        said = [
            (title, one.case, one.reason, one.remedies)
            for key, title in HEADINGS.items()
            for one in getattr(answer, key)
        ]
        shown = page.evaluate(CARDS)
        assert [one[:3] for one in shown] == [list(one[:3]) for one in said], picks
        assert all(ours[3] == theirs[3] for ours, theirs in zip(said, shown, strict=True) if ours[3]), picks
        assert page.locator("#clashes p").all_inner_texts() == answer.clashes
        compared |= {one[0] for one in said}
    assert compared == set(HEADINGS.values())
