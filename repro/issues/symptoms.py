"""What a report says goes wrong: its exceptions, or else what its code prints."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from repro.issues.leads import FACT, WISH, is_a_wish, is_healthy
from repro.issues.outputs import outputs_in
from repro.issues.places import Packages
from repro.issues.remarks import SENTENCE_END, failing_lines, values_in_comments, values_in_sentences
from repro.issues.snippets import Pieces
from repro.issues.tracebacks import Failure, Report
from repro.judging import printed
from repro.judging.reported import LastFrame, Reported, ReportedError, message_pattern

ERROR_LIMIT = 20
_WISHED_ERROR = re.compile(r"\b(?:[Ss]hould|[Ee]xpect\w*|instead of|rather than)\b[^.]{0,60}?\b([A-Z]\w{0,60}Error)\b")
_WARNING = re.compile(r"(?<![A-Za-z])([A-Z]\w*Warning): (?:\x1b\[\d+m|\[\d+m)?(?:WARN: )?(.+)")
# People quote these without their type.
_PYTHONS_OWN = {
    "AttributeError": r"(?:module '[\w.]{1,200}'|'\w{1,80}' object) has no attribute '\w{1,80}'",
    "ImportError": r"cannot import name '\w{1,80}'",
    "TypeError": r"\b\w{1,80}\(\) got an unexpected keyword argument '\w{1,80}'",
}
_IPYTHONS_HEADING = re.compile(r"(\w{1,80}) {1,200}Traceback \(most recent")
_OBSERVED = re.compile(r"(?i)\b(actual\w*|got|get|gives|prints|outputs?|returns?|shows|however|but|instead)\b")
_DOCUMENTED = re.compile(r"(?i)\b(doc\w*|according|says|paper|used to|previous\w*|before|older)\b")
_CHAINED = re.compile(r"was the direct cause of|another exception occurred")
_NOT_INSTALLED = re.compile(r"\bsays (?:that )?\W?(\w+) is not installed")
_EXPECTED = re.compile(r"(?i)\W*expected (results?|output|outcome)\W*")
_WANTS_A_WARNING = re.compile(r"(?i)\b(no|not|never|missing|add|without)( \w+){0,2} warn")
_ABOUT_ORDER = re.compile(r"(?i)\border(ed|ing)?\b|determinis|\b(un)?sorted\b")
_CRASH = re.compile(r"(?i)segmentation fault|segfault|SIGSEGV|core dumped")


def about_the_fault(text: str, pieces: Pieces) -> str:
    """Without the blocks that show an exception as the right behaviour."""
    for block, snippet in pieces:
        is_right = _EXPECTED.fullmatch(block.lead) or (is_healthy(block.lead) and snippet and len(pieces) > 1)
        if block.kind == "fenced" and (is_right or block.is_a_foil or (snippet and snippet.has_right_errors)):
            text = text.replace(block.text, "\n")
    return text


def reported_in(text: str, report: Report, pieces: Pieces, packages: Packages, code: str) -> Reported:
    """`code` is the script that will run."""
    title = text.strip().partition("\n")[0]
    found = _all_reported_in(text, title, report, pieces, packages, code)
    return found.without_sets() if _ABOUT_ORDER.search(title) else found


def _all_reported_in(text: str, title: str, report: Report, pieces: Pieces, packages: Packages, code: str) -> Reported:
    failures = report.failures
    wished = [found[1] for found in _WISHED_ERROR.finditer(text) if not FACT.search(found[0])]
    unwished = [
        one for one in failures if one.frames or one.type not in wished or text.count(one.type) > wished.count(one.type)
    ]
    errors = tuple(errors_in(unwished, packages, code) if failures else _untyped(text))
    errors = (errors or tuple(_bare_errors(text, pieces)))[:ERROR_LIMIT]
    if len(re.findall(r"(?m)^\s*```", text)) % 2:
        errors = tuple(replace(one, is_cut=text.rstrip().endswith(one.message)) for one in errors)
    if errors and _CHAINED.search(text.rpartition(errors[-1].message or errors[-1].type)[2]):
        errors = (*errors[:-1], replace(errors[-1], may_be_a_cause=True))
    # "Error: " is a word that people put before any message.
    if any(error.file or error.type not in ("Error", "Exception") for error in errors):
        # People make a warning an error to get its traceback.
        raised = [(error.type, error.message) for error in errors if error.type.endswith("Warning") and error.message]
        return Reported(errors, warnings=_warning_patterns(raised))
    prose = _WISHED_ERROR.sub(lambda found: found[0] if FACT.search(found[0]) else "", text)
    for block, snippet in pieces:
        prose = prose.replace(block.text, "") if snippet and block.kind != "inline" else prose
    comments = re.findall(r"#(.*)", code)
    # Logs are full of warnings that are not the point.
    warned = _WARNING.findall(text) if "warn" in title.lower() else []
    told = [*values_in_comments(code), *values_in_sentences(prose, code)]
    shown = outputs_in(pieces)
    outputs = [*shown.sure, *(one.output for one in told if one.is_sure)]
    # Beside an output that is shown, a bare value is as likely to be a right one.
    hinted = [*shown.hinted, *(one.output for one in told if not (one.is_sure or shown.sure or shown.hinted))]
    return Reported(
        outputs=tuple(output for output in outputs if printed.says_something(output.wrong)),
        hinted=tuple(output for output in hinted if printed.says_something(output.wrong)),
        failing_lines=failing_lines(prose, code),
        warnings=_warning_patterns(warned),
        title="" if WISH.search(title) or _WANTS_A_WARNING.search(title) else title.replace("`", ""),
        prose=" ".join(" ".join([prose, *comments]).replace("`", "").split()),
        is_a_crash=bool(_CRASH.search(prose)),
        last_frames=tuple(_last_frames(report, packages, text)),
        facts=" ".join(sentence for sentence in SENTENCE_END.split(prose.replace("`", "")) if _is_a_fact(sentence)),
    )


def errors_in(failures: Sequence[Failure], packages: Packages, code: str) -> Iterator[ReportedError]:
    # A bare type may be a line of a docstring, in the source that pytest lists.
    traced = {failure.type for failure in failures if failure.frames and failure.message}
    lines = {line.strip() for line in code.split("\n")}
    for failure in failures:
        if failure.frames and failure.type != "KeyboardInterrupt":
            last = failure.frames[-1]
            place = packages.place_of(last.path)
            own_line = None if place.is_certain else last.source if last.source in lines else ""
            file = "/".join(place.file.split("/")[-2:])
            passed = ((packages.place_of(frame.path), frame.path == failure.frames[0].path) for frame in failure.frames)
            # The script may lie in a folder that is named after a package, but what it calls there is a checkout.
            called = (one for one, is_the_script in passed if one.is_certain or (one.package and not is_the_script))
            # A package may keep its code in a private twin of its module.
            modules = frozenset(one.file.partition("/")[0].lstrip("_") for one in called)
            yield ReportedError(failure.type, failure.message, file, last.function, own_line, last.line, modules)
        # A title repeats the message, and the traceback then says where.
        elif (message := failure.message.partition("\n")[0]) and failure.type not in traced:
            is_quoted = message[-1] in "'\"" and len(re.findall(r"""(?<!\w)['"]|['"](?!\w)""", message)) % 2
            yield ReportedError(failure.type, message[:-1] if is_quoted else message)


def _last_frames(report: Report, packages: Packages, text: str) -> Iterator[LastFrame]:
    """Of the tracebacks that end in an installed package, with no exception after them."""
    ended = {failure.frames[-1] for failure in report.failures if failure.frames}
    named = _IPYTHONS_HEADING.findall(text)
    for *_, last in report.tracebacks:
        if last not in ended and last.line and (place := packages.place_of(last.path)).is_certain:
            yield LastFrame(place.file, last.function, last.line, named[-1] if named else "")


def _warning_patterns(warnings: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(f"{kind}: .*{message_pattern(message)}" for kind, message in warnings[:ERROR_LIMIT])


def _bare_errors(text: str, pieces: Pieces) -> Iterator[ReportedError]:
    for block, snippet in pieces:
        if snippet and block.text in text and not is_a_wish(block.lead):
            yield from (ReportedError(kind, statement=line) for line, kind in snippet.bare_errors)


def _is_a_fact(sentence: str) -> bool:
    return bool(_OBSERVED.search(sentence)) and not (WISH.search(sentence) or _DOCUMENTED.search(sentence))


def _untyped(text: str) -> Iterator[ReportedError]:
    for kind, pattern in _PYTHONS_OWN.items():
        yield from (ReportedError(kind, message) for message in dict.fromkeys(re.findall(pattern, text)))
    for module in dict.fromkeys(_NOT_INSTALLED.findall(text)):
        yield ReportedError("ModuleNotFoundError", f"No module named '{module}'")
