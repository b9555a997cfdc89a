"""The symptoms of the cases, in the form in which the page's script compares them with a pasted error."""

import re

from repro.issues.case_match import STOCK_TYPE, TELLING_ALONE
from repro.judging.forms import Form
from repro.judging.reported import SHORTEST_TELLING, STOCK_WORDS, message_pattern
from repro.model.artifacts import module_name
from repro.model.results import KnownError, Results
from repro.support.text import inert

_MOST_ERRORS = 20
_IN_WORDS = re.compile(r"(\w+) in (\S+:\S*)")
_DETAIL = re.compile(r"(\w+): (.+?)(?: \((?:in [^()]+|ignored by Python)\))?")
_FLAGS = re.compile(r"\(\?([ims]+)\)")
_TOKEN = re.compile(r"\\.|\(\?P<|\(\?P=(\w+)\)", re.DOTALL)
_IN_JAVASCRIPT = {r"\A": r"(?<![^])", r"\Z": r"(?![^])", "(?P<": "(?<"}


def error_rules(results: Results) -> dict[str, object]:
    """The limits by which `triage` decides whether a message alone tells a case."""
    return {
        "appendix": _for_javascript(results.message_appendix) if results.message_appendix else None,
        "stockType": f"^(?:{STOCK_TYPE.pattern})$",
        "stockWords": STOCK_WORDS.pattern,
        "shortestTelling": SHORTEST_TELLING,
        "tellingAlone": TELLING_ALONE,
    }


def errors_of(form: Form) -> dict[str, object]:
    info = form.info
    raised = [
        {
            "type": one.type,
            "message": _for_javascript(one.message),
            "inside": inert(one.inside),
            "standsFor": one.stands_for,
        }
        for one in ([info.raises] if info.raises else _seen_errors(form))
    ]
    return {"module": module_name(info.library), "hangsIn": inert(info.hangs_in), "raises": raised}


def _seen_errors(form: Form) -> list[KnownError]:
    """For a script, and for results that give the symptom only in words: the errors of its `bug` cells."""
    place = _IN_WORDS.fullmatch(form.info.symptom)
    if not place and not form.is_script and form.info.symptom:
        return []
    details = dict.fromkeys(cell.detail for cell in form.trials if cell.verdict == "bug")
    found = (parts for detail in details if (parts := _DETAIL.fullmatch(inert(detail))))
    errors = (
        KnownError(one[1], pattern, place[2] if place else "") for one in found if (pattern := message_pattern(one[2]))
    )
    return list(dict.fromkeys(errors))[:_MOST_ERRORS]


def _for_javascript(pattern: str) -> tuple[str, str]:
    """The source and the flags of the same regular expression there."""
    flags = _FLAGS.match(pattern)
    source = _TOKEN.sub(
        lambda found: rf"\k<{found[1]}>" if found[1] else _IN_JAVASCRIPT.get(found[0], found[0]),
        pattern[flags.end() :] if flags else pattern,
    )
    return source, flags[1] if flags else ""
