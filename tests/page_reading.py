"""Reads index.html as a visitor sees it."""

_SECTIONS = """part => [...document.querySelectorAll("#cases section")].map((section) => [
    section.querySelector("h2").firstChild.data,
    [...section.querySelectorAll(part)].map((node) => node.textContent),
])"""
_FACTS = "list => [...list.querySelectorAll('dt')].map((name) => [name.textContent, name.nextSibling.innerText])"


def groups(page):
    """The titles of the cases under each heading."""
    return dict(page.evaluate(_SECTIONS, "h3"))


def named_groups(page):
    return dict(page.evaluate(_SECTIONS, ".source code"))


def group_of(page, case):
    return next((title for title, names in named_groups(page).items() if case in names), None)


def card(page, case):
    return page.locator(f"article:has(.source code:text-is('{case}'))").first


def facts(page, case):
    return dict(card(page, case).locator(".facts").evaluate(_FACTS))
