import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repro import Dies, Hangs, Raises, WrongValue
from repro.judging.verdicts import combine, given_control, judge
from repro.model.judgement import Judgement
from repro.model.observation import Event, Frame, Observation

SYMPTOM = Raises("ValueError", "already exists", inside="lib.*:train")
IN_LIBRARY = [Frame("case", "test"), Frame("lib.model", "train")]
STARTED, ENTERED, LEFT, FINISHED = (Event(kind=kind) for kind in ("started", "entered", "left", "finished"))


def raised(**changes):
    fields = {"kind": "exception", "type": "ValueError", "message": "x already exists", "frames": IN_LIBRARY} | changes
    return Event(**fields)


def seen(*events, **fields):
    return Observation(**{"ending": "exit", "events": [STARTED, *events]} | fields)


@pytest.mark.parametrize(
    ("observation", "verdict"),
    [
        (seen(ENTERED, raised()), "bug"),
        (seen(ENTERED, LEFT, raised(from_trigger=True)), "bug"),
        (seen(ENTERED, LEFT, raised()), "other"),
        (seen(raised(), ENTERED, LEFT, FINISHED), "blocked"),
        (seen(ENTERED, raised(type="UnicodeError", bases=["ValueError"])), "other"),
        (seen(ENTERED, raised(frames=[Frame("lib.model", "load")])), "other"),
        (seen(ENTERED, raised(frames=[Frame("elsewhere", "train")])), "other"),
        (seen(ENTERED, raised(kind="ignored", from_trigger=True), LEFT, FINISHED), "bug"),
        (seen(ENTERED, raised(kind="ignored", from_trigger=True, type="KeyError"), LEFT, FINISHED), "pass"),
        (seen(ENTERED, raised(type="KeyError"), raised()), "other"),
        (seen(ENTERED, LEFT, FINISHED), "pass"),
        (seen(ENTERED, LEFT), "other"),
        (seen(FINISHED), "blocked"),
        (seen(ENTERED, raised(bases=["MemoryError"])), "error"),
        (seen(ENTERED, raised(message="already exists: No space left on device")), "error"),
        (seen(ENTERED, raised(), disk_full=True), "error"),
        (seen(ENTERED, ending="signal", signal="SIGKILL"), "error"),
        (Observation(ending="exit", events=[]), "error"),
    ],
)
def test_an_exception_as_symptom(observation, verdict):
    assert judge(observation, SYMPTOM).verdict == verdict


def test_a_hang_must_be_in_its_place():
    hung = seen(ENTERED, ending="hang", frames=IN_LIBRARY)
    assert judge(hung, Hangs("lib.*:train")).verdict == "bug"
    assert judge(hung, Hangs("lib.*:load")).verdict == "other"


def test_the_signature_is_the_innermost_place_in_the_subject():
    failure = raised(type="KeyError", frames=[*IN_LIBRARY, Frame("json", "loads")])
    assert judge(seen(ENTERED, failure), SYMPTOM, ["lib"]).signature == "KeyError at lib.model:train"


observations = st.builds(
    lambda events, ending, signal: seen(
        *events, ending=ending, signal=signal * (ending == "signal"), frames=IN_LIBRARY
    ),
    st.lists(
        st.sampled_from([ENTERED, LEFT, FINISHED, raised(), raised(type="ReportedValue"), raised(type="KeyError")])
    ),
    st.sampled_from(["exit", "signal", "timeout", "hang", "memory"]),
    st.sampled_from(["SIGSEGV", "SIGKILL"]),
)
symptoms = st.sampled_from([SYMPTOM, WrongValue("off"), Hangs("lib.*"), Dies("SIGSEGV")])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(observations, symptoms)
def test_pass_and_bug_have_to_be_earned(observation, symptom):
    judgement = judge(observation, symptom)
    if judgement.verdict in ("pass", "bug", "other"):
        assert observation.saw("entered") or observation.saw("left")
    if judgement.verdict == "pass":
        assert observation.saw("finished") and observation.exception is None and observation.ending == "exit"
    assert bool(judgement.signature) == (judgement.verdict in ("other", "blocked"))


def test_repeats():
    bug, passed, error = Judgement("bug", "boom"), Judgement("pass"), Judgement("error", "disk")
    assert combine([bug, bug]) == bug
    assert combine([passed, bug, passed]) == Judgement("flaky", "pass in 2 of 3, bug in 1 of 3: boom")
    assert combine([passed, bug], intermittent=True).verdict == "bug"
    assert combine([bug, error], intermittent=True) == error


@pytest.mark.parametrize(
    ("control", "verdict"),
    [("pass", "bug"), ("bug", "blocked"), ("other", "blocked"), ("flaky", "flaky"), ("error", "error")],
)
def test_a_verdict_needs_its_control(control, verdict):
    assert given_control(Judgement("bug"), Judgement(control)).verdict == verdict
