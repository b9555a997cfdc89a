"""What the words before a block say of it: that it is the fault, a wish, what works, or what used to be."""

import re
from collections.abc import Sequence

from packaging.version import Version

WISH = re.compile(r"(?i)\b(expect\w*|should|correct|desired|want\w*|instead of|would|ought|fix\w*|patch\w*|works)\b")
FACT = re.compile(r"(?i)\b(actual\w*|got|get|gives|prints|outputs|returns|shows|observed|but)\b")
# Not as in "it is used to fit" or "the code used to reproduce it".
_USED_TO = r"(?<!\bis )(?<!\bbe )(?<!\bare )(?<!\bwas )(?<!\bwere )used to(?! (reproduce|replicate|trigger))"
_FORMERLY = re.compile(rf"(?i)\b(old(er)?|previous\w*|before|formerly|{_USED_TO}|work-?around|fine)\b")
_THE_PAST = re.compile(
    rf"(?i)\b({_USED_TO}|formerly|previously|(old|older|previous|earlier) (behaviou?r|versions?|releases?|output)"
    r"|(in|with|on|until|before) (\w+ )?v?\d+\.\d[\w.]*\b.{0,80}?\b(had|worked|returned|gave|printed|raised))\b"
)
_THE_PRESENT = re.compile(r"(?i)\b(now|but|however|since|after|whereas|current\w*|no longer|anymore)\b")
_ELSEWHERE = re.compile(
    r"(?i:\bfor comparison\b|\b(error|exception) from (plain )?python\b)"
    r"|\b[Tt]his is (also )?(how|what) [A-Z]\w+ (works|does)"
)
_HEALTHY = re.compile(r"(?i)\b(works?|fine|correct(ly)?|as (\w+ ){0,2}expect(ed)?|sensible|ok(ay)?|work-?around)\b")
_FAULTED = re.compile(r"(?i)\b(not|no|never|fail\w*|\w*errors?|wrong|should|would|bug)\b|n't")
_PREMISE = re.compile(r"(?i)\b(since|because|given( that)?|as|like|while|whereas|(al)?though)\s*$")
_CONCLUSION = re.compile(r"(?i),? (and )?(so|thus|hence|therefore)\b[^.]{0,40}\b(expect\w*|think|assume)( that)?\s*$")
_HEADING = re.compile(r"(?i)#{2,6} |\*\*[^*]{1,80}\*\*:?\s*$|\W*(actual|current|observed) \w+\W*$")
_EXPECTED = re.compile(r"(?i)\bexpect")
_BUT = re.compile(r"(?i)\b(instead|but|however|actual\w*|current\w*|now)\b")
_RELEASE = re.compile(r"(?i)(?:[a-z`*=][ =]|(?<![a-z])v\.?)(\d{1,4}(?:\.\d{1,3}){1,2})(?!\w)")
_UNRELEASED = re.compile(r"(?i)\b(master|main|latest|dev|development|nightly|newest)\b")


def is_a_wish(words: str) -> bool:
    """Whether what follows them is the right value. In "I expect 3 but get:" it is not."""
    wishes = list(WISH.finditer(words))
    if not wishes:
        return False
    rest = words[wishes[-1].end() :]
    return not (FACT.search(rest) and re.search(r"(?i)\b(but|actual\w*|however|instead)\b|[,;.] ", rest))


def is_under_expected(lines: Sequence[str], was: bool) -> bool:
    """Whether the last heading among them is that of a form's expected behaviour. `was` holds if they have none."""
    headings = [line for line in lines if _HEADING.match(line)]
    return bool(_EXPECTED.search(headings[-1]) and not FACT.search(headings[-1])) if headings else was


def shows_the_expected(lead: str, text: str) -> bool:
    """For a block under that heading. A value that is called a wish is of more use as that."""
    return not _BUT.search(lead) and (not is_a_wish(lead) or bool(re.search(r"\w(Error|Exception)\b", text)))


def is_a_premise(before: str, after: str) -> bool:
    """Whether the value between them is the reason for a wish: "since `a` gives `1`, I would expect `b` to"."""
    return bool(_PREMISE.search(before) or _CONCLUSION.match(after))


def is_a_contrast(lead: str) -> bool:
    return is_a_wish(lead) or bool(_FORMERLY.search(lead))


def is_the_past(lead: str) -> bool:
    """Whether they introduce what an older release did. In "it used to work, but now:" they do not."""
    found = list(_THE_PAST.finditer(lead))
    return bool(found) and not _THE_PRESENT.search(lead[found[-1].start() :])


def is_healthy(lead: str) -> bool:
    """Whether they introduce what works already, to set the fault off against it."""
    found = list(_HEALTHY.finditer(lead))
    return bool(found) and not (_THE_PRESENT.search(lead[found[-1].end() :]) or _FAULTED.search(lead))


def which_are_foils(leads: Sequence[str]) -> list[bool]:
    """Whether each introduces what an older release or another program does.

    Of examples that are labelled with releases, the older ones are foils unless they are said to fail."""
    named = [_release_in(lead) for lead in leads]
    faulty = [release for lead, release in zip(leads, named, strict=True) if release and not is_healthy(lead)]
    return [
        is_the_past(lead)
        or bool(_ELSEWHERE.search(lead))
        or bool(release and faulty and release < max(faulty) and not _FAULTED.search(lead))
        for lead, release in zip(leads, named, strict=True)
    ]


def _release_in(lead: str) -> Version | None:
    """The last that its last sentence names."""
    sentence = re.split(r"[.!?] +(?=[A-Z])", lead)[-1]
    if found := _RELEASE.findall(sentence):
        return Version(found[-1])
    return Version("1!0") if _UNRELEASED.search(sentence) else None
