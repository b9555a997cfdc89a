"""Made-up results for the tests of the tables."""

import random

from repro.model.results import CaseInfo, CellResult, Results, Subject

RELEASES = ["1.0.0", "1.1.0", "1.1.1", "1.2.0", "1.10.0"]
BASE = ["1.8.0", "1.9.0", "1.10.1", "1.11.0", "2.0.4", "2.6.2"]
GYM = ["0.1.0", "0.1.1", "0.2.0", "0.3.0"]
REPORT = "owner/lib#7"
LETTERS = {"p": "pass", "b": "bug", "o": "other", "x": "blocked", "n": "n/a", "f": "flaky", "e": "error"}


def cell(version, verdict, *, case="crash", kind="release", library="lib", pins=None, **fields):
    pins, params = pins or {}, fields.get("params", {})
    parts = [library, version, *pins.values(), *map(str, params.values()), *["control"] * fields.get("control", False)]
    defaults = {
        "id": f"{case}[{'-'.join(parts)}]",
        "report": REPORT,
        "params": {},
        "control": False,
        "distilled": False,
        "stack": "base",
        "backend": "local",
        "versions": {},
        "expected": None if verdict in ("flaky", "error") else verdict,
        "expected_signature": fields.get("signature", ""),
    }
    subject = Subject(kind, library, version)
    return CellResult(case=case, subject=subject, verdict=verdict, pins=pins, **defaults | fields)


def row(letters, versions=RELEASES, **fields):
    """One letter for each release. "-" was not run."""
    pairs = zip(versions, letters, strict=True)
    return [cell(version, LETTERS[letter], **fields) for version, letter in pairs if letter != "-"]


def results(cells, **info):
    described = CaseInfo(**{"case": "crash", "report": REPORT, "library": "lib"} | info)
    releases = {"lib": RELEASES, "base": BASE, "gym": GYM}
    return Results(schema=1, platform="linux-x86_64", cells=cells, cases=[described], releases=releases)


def large(cases, noisy=False):
    """60 cells for each case. Noisy ones do not collapse."""
    chance, made = random.Random(0), results([])
    made.cases = []
    for number in range(cases):
        name = f"case_with_a_name_of_usual_length_{number}"
        advice = "Save the model and load it again between the two calls"
        made.cases.append(CaseInfo(case=name, report=REPORT, library="lib", varies=["base"], workaround=advice))
        for base in BASE:
            letters = "".join(chance.choices("pbox", k=5)) if noisy else "pbbpp"
            made.cells += row(letters, case=name, pins={"base": base}, detail=f"KeyError: 'key{number}'")
            made.cells += row("ppppp", case=name, pins={"base": base}, control=True)
    return made


def saying(text):
    """Results with the text wherever foreign text can stand."""
    told = dict.fromkeys(("detail", "signature", "traceback", "output", "command"), text)
    told |= {"case": text, "library": text, "report": text, "stack": text, "pins": {text: text}, "params": {text: text}}
    cells = [
        cell("1", "bug", **told | {"expected": "pass"}),
        cell("1", "pass", control=True, **told),
        cell("2", "other", cause=text, **told),
        cell(text, "error", **told),
        cell(text, "blocked", kind="commit", **told),
        cell("1", "bug", **told | {"case": "script", "report": None}),
        cell("1", "n/a", case="elsewhere"),
    ]
    made = results(cells, case=text, report=text, library=text, title=text, workaround=text, varies=[text])
    made.cases.append(CaseInfo(case="elsewhere", report=None, library="lib", note=text))
    made.platform = text
    return made
