"""What counts as the reporter's own symptom."""

import re
from dataclasses import replace

import msgspec
import pytest

from repro.catalogue.cases import Catalogue
from repro.issues import case_match
from repro.issues.blocks import blocks_of
from repro.issues.paste import lines_of
from repro.issues.places import Packages
from repro.issues.snippets import pieces_of
from repro.issues.symptoms import about_the_fault, reported_in
from repro.issues.tracebacks import parse
from repro.judging import printed
from repro.judging.reported import Circumstances, message_pattern
from repro.model.observation import Event, Frame, Observation

CATALOGUE = Catalogue()
PACKAGES = Packages(CATALOGUE.matrix)
FRAME = 'Traceback (most recent call last):\n  File "/site-packages/{}.py", line 9, in {}\n    step()\n'
REFUSED = "you passed the invalid action `3.0`. The supported action_space is `Discrete(5)`"


def reported(text, code=""):
    pieces = pieces_of(blocks_of(text))
    text = about_the_fault(text, pieces)
    return reported_in(text, parse(lines_of(text), ""), pieces, PACKAGES, code)


def raised(text, function="step"):
    kind, _, message = text.partition(": ")
    return Event(
        kind="exception", type=kind, message=message, frames=[Frame("lib.a", function, f"/x/lib/{function}.py")]
    )


@pytest.mark.parametrize(
    ("pasted", "seen", "is_the_same"),
    [
        (f"InvalidAction: {REFUSED}", f"InvalidAction: {REFUSED.replace('3.0', '1.0')}", True),
        ("ValueError: no room for <A at 0x7f3a12> in /home/me/a.txt", "ValueError: no room for <A at 0x55> in /tmp/b/c", True),
        ("TypeError: f() got an unexpected keyword argument 'a'", "TypeError: A.f() got an unexpected keyword argument 'a'", True),
        ("AttributeError: module 'a' has no attribute 'b8'. Did you mean: 'b'?", "AttributeError: module 'a' has no attribute 'b8'.\nMore", True),
        ("ValueError: too many values to unpack (expected 4)", "ValueError: too many values to unpack (expected 2)", False),
        ("NameNotFound: Environment a doesn't exist", "NameNotFound: Environment `a` doesn't exist.", True),
        ('KeyError: no key "a"', "KeyError: no key 'a'", True),
        ("KeyError: 1", "KeyError: 12", False),
        ("ValueError: already trained", "KeyError: already trained", False),
        ("ValueError: Environment Pong-v4 does not exist anywhere", "ValueError: Environment Pong-v5 does not exist anywhere", False),
    ],
)  # fmt: skip
def test_only_the_reporters_exception_counts(pasted, seen, is_the_same):
    symptom, inside = (
        reported(f"```\n{FRAME.format('lib/step', 'step')}{pasted}\n```"),
        Circumstances(None, True, False),
    )
    assert symptom.names(raised(seen), inside) == is_the_same
    assert not symptom.names(raised(seen, function="reset"), inside)


def test_the_same_words_from_the_scripts_own_line_are_another_failure():
    symptom = reported(FRAME.format("lib/step", "step") + "ValueError: negative")
    own = Event(
        kind="exception", type="ValueError", message="negative", frames=[Frame("__main__", "<module>", "/w/a.py")]
    )
    assert not symptom.names(own, Circumstances("raise ValueError('negative')", False, False))


def test_what_any_release_would_lack_here_is_no_reproduction():
    text = "ModuleNotFoundError: No module named 'mine'"
    assert not reported(text).names(raised(text), Circumstances("import mine", False, True))


def test_a_suggested_pattern_keeps_backticks_and_leaves_a_random_value_open():
    (failure,) = parse(lines_of(f"```\n{FRAME.format('a', 'b')}InvalidAction: {REFUSED}\n```"), "").failures
    assert re.match(message_pattern(failure.message), REFUSED.replace("3.0", "0.0"))


@pytest.mark.parametrize(
    ("text", "code", "wrong"),
    [
        ("Expected output:\n```\n3\n```\nActual output:\n```\n7\n```", "", [("7",)]),
        ("I expect 3, but get:\n```\n7\n```", "", [("7",)]),
        ("It should print:\n```\n3\n```", "", []),
        ("It prints `7`, and it should print `3`.", "", [("7",)]),
        ("", "print(f())  # prints 7, should be 3", [("7",)]),
        ("", "print(g())  # prints 2\nprint(f())  # should be 3\nprint(h())  # expected 1", []),
        ("", "print(f())  # 3", []),
        ("### System Info\n```\nOS: Linux\n```\nI have:\n```\nPython: 3.8.2\nlib    1.3.0\n```", "", []),
        ("", "print(f())\n\n# Prints [1] and not [0]", [("[1]",)]),
        ("The `total` that I get is 0.", "print(total)", [("0",)]),
        ("I would expect that `total` is 3. Without the wrapper `total` is 3.", "print(total)", []),
        ("```\n(0, 1) (array([2]), 3)\n```", "", [("(0, 1) (array([2]), 3)",)]),
        ("", "print(f())  # False, should be True", [("False",)]),
        ("", "print(f())  # should be 3 but is 7", [("7",)]),
        ("", "print(f())  # 3, as expected", []),
        ("", "print(f())  # 3 (expected)", []),
        ("", "print(g())  # 3\nprint(f())  # 7 <- wrong", [("3", "7"), ("7",)]),
        ("# contains returns False when it is given a list", "print(f())", [("False",)]),
        ("# Odd\nWithout the wrapper it returns True.", "print(f())", []),
        ("```\n>>> lib.f()\n7\n```", "", [("7",)]),
        ("```\n>>> lib.f()\n/lib/a.py:3: UserWarning: odd\n  warn()\n7\n```", "", [("7",)]),
        ("```\nprint(lib.f())\n```\n`inf`", "", [("inf",)]),
        ("```\nprint(lib.f())\n```\nI expect:\n\n`3`", "", []),
        ("", "print(f())\n#Expected: (3,)\n#Got: (7,)", [("(7,)",)]),
        ("", "print(f())\n# Output:\n# a 7\n# b 8\n# Expected:\n# a 3", [("a 7", "b 8")]),
        ("", "print(f())\n# Expected output:\n# 3", []),
    ],
)
def test_the_value_that_was_wished_for_is_no_symptom(text, code, wrong):
    assert [output.wrong for output in reported(text, code).outputs] == wrong


@pytest.mark.parametrize(
    ("text", "code", "hinted"),
    [
        ("", "print(g())  # 2\nprint(f())  # (3,)", [("2", "(3,)")]),
        ("", "print(g())  # 2\nprint(f())", []),
        ("", "print(f())  # the shape", []),
        ("", "print(f())\n# mine --> Box(7)\n# theirs --> Box(3)", [("Box(7)",)]),
        ("", "print(f())\n# expected --> Box(3)", []),
        ("# Odd\nIts shape is an empty tuple instead of the size.", "print(f())", [("()",)]),
        ("# Odd\nI expect that it returns 3.", "print(f())", []),
    ],
)
def test_a_value_that_may_be_the_right_one_is_only_a_hint(text, code, hinted):
    found = reported(text, code)
    assert ([output.wrong for output in found.hinted], found.is_definite) == (hinted, False)


@pytest.mark.parametrize(
    ("text", "line", "failure", "on_own_release", "on_another"),
    [
        ("", "assert f() == 3  # fails", "AssertionError", True, True),
        ("The last assertion fails.", "np.testing.assert_equal(f(), 3)", "AssertionError", True, True),
        ("This passes, and it must not.", "assert f() == 7", "AssertionError", True, False),
        ("", "f()  # crashes here", "KeyError", True, False),
        ("It raises a TypeError.", "f()  # crashes here", "KeyError", False, False),
        ("", "f()  # should raise an error", "KeyError", False, False),
        ("# Model.save() of a copy fails", "twin.save()", "KeyError", True, False),
        ("Oddly, `lib.f(a, b)` fails.", "other.f(a,b)", "KeyError", True, False),
        ("Oddly, `lib.f(a, b)` fails.", "other.f(b,a)", "KeyError", False, False),
        ("I get a key error.", "f()", "KeyError", True, False),
        ("", "f()  # no error", "KeyError", False, False),
    ],
)
def test_a_line_that_is_said_to_fail(text, line, failure, on_own_release, on_another):
    found, where = reported(text, line), Circumstances(None, failure != "AssertionError", False, line)
    assert replace(found, takes_hints=True).names(raised(failure), where) == on_own_release
    assert found.names(raised(failure), where) == on_another
    assert not found.names(raised(failure), where._replace(statement="assert ready"))


def test_noise_is_set_aside_and_a_value_beside_it_is_not():
    def run(noise, value):
        return printed.lines_in(f"<A at 0x7f3a{noise}0000> 12:00:0{noise}\nreward {noise}.5 shape ({value},)\n")

    steady = printed.steady_part([run(1, 7), run(2, 7)])
    assert printed.agree(steady, run(3, 7)) and not printed.agree(steady, run(1, 3))
    assert printed.agree(printed.steady_part([("a", "x", "z"), ("a", "z")]), ("a", "y", "y", "z"))


@pytest.mark.parametrize(
    ("case", "file", "function", "ending"),
    [
        ("numpy_seed_refusal_unclear", "gym/utils/seeding", "np_random", "gym.error.Error: Seed must be a non-negative integer or omitted, not 7"),
        ("flatten_ignores_discrete_start", "gym/spaces/utils", "_flatten_discrete", "IndexError: index 3 is out of bounds for axis 0 with size 3"),
        ("ppo2_retrain_fewer_envs", "stable_baselines/ppo2/ppo2", "learn", "IndexError: index 900 is out of bounds for axis 0 with size 128"),
    ],
)  # fmt: skip
def test_a_case_matches_a_report_with_other_numbers(case, file, function, ending):
    text = FRAME.format(file, function) + ending
    found = case_match.compare(CATALOGUE.cases, parse(lines_of(text), "").failures, text, PACKAGES)
    assert [one.forms[0].name for one in found if one.is_match] == [case]


def test_the_exception_that_was_wished_for_is_no_symptom():
    wish, inside = "ValueError: the shapes of the two spaces differ", Circumstances(None, True, False)
    assert not reported(f"It is silent. It should raise:\n```\n{wish}\n```").errors
    assert reported(f"It should work, but I get:\n```\n{wish}\n```").names(raised(wish), inside)


def test_a_quoted_message_may_be_that_of_the_exception_which_the_library_wraps():
    text, inside = "ModuleNotFoundError: No module named 'engine'", Circumstances(None, True, True)
    wrapped = raised("NotInstalled: run pip install lib[engine]")
    assert not reported(text).names(wrapped, inside)
    wrapped.causes = [raised(text)]
    assert reported(text).names(wrapped, inside)
    assert reported(text).misses("engine") and not reported(text).misses("eng")


def test_pythons_own_messages_need_no_type_and_a_paste_may_break_off():
    inside, message = Circumstances(None, True, False), "module 'lib.envs' has no attribute 'Lander'"
    assert reported(f"I get {message}").names(raised(f"AttributeError: {message}"), inside)
    pasted, whole = (
        f"```\n{FRAME.format('lib/step', 'step')}ValueError: The wrapper P",
        raised("ValueError: The wrapper Pool"),
    )
    assert reported(pasted).names(whole, inside) and not reported(f"{pasted}\n```").names(whole, inside)


def test_a_chain_that_breaks_off_and_a_lack_that_is_told_in_words_name_the_cause():
    cause, inside = "ModuleNotFoundError: No module named 'engine'", Circumstances(None, True, True)
    wrapped = raised("NotInstalled: run pip install lib[engine]")
    wrapped.causes = [raised(cause)]
    pasted = f"```\n{FRAME.format('lib/step', 'step')}{cause}\n"
    assert not reported(pasted).names(wrapped, inside)
    assert reported(f"{pasted}\nThe above exception was the direct cause of the following").names(wrapped, inside)
    assert reported("It says engine is not installed").names(wrapped, inside)


def test_a_notebooks_traceback_that_breaks_off_is_no_output_and_still_names_its_type():
    found = reported(
        "```\nKeyError     Traceback (most recent call last)\nFile /site-packages/lib/step.py:9, in step(self)"
    )
    assert not found.outputs
    assert replace(found, takes_hints=True).names(raised("KeyError: 1"), Circumstances(None, True, False))


def test_a_traceback_that_breaks_off_counts_only_if_the_exception_comes_from_its_last_line():
    found, inside = reported(f"```\n{FRAME.format('lib/step', 'step')}"), Circumstances(None, True, False)

    def through(*places):
        return Event(kind="exception", frames=[Frame("lib", name, f"/x/lib/{name}.py", line) for name, line in places])

    assert found.names(through(("make", 2), ("step", 9)), inside)
    assert not found.names(through(("step", 9)), inside._replace(is_a_lack=True))
    assert not any(found.names(through(*places), inside) for places in ([("step", 8)], [("step", 9), ("deeper", 1)]))


def test_a_title_may_quote_the_first_sentence_and_a_type_may_be_in_lower_case():
    inside, event = (
        Circumstances(None, True, False),
        raised("NotFound: Namespace GAMES not found. There are two others."),
    )
    assert reported('# make throws "Namespace GAMES not found."').names(event, inside)
    assert not reported('# make throws "Namespace GAMES not found."').names(event, inside._replace(is_a_lack=True))
    assert not reported('# make throws "Namespace TOYS not found."').names(event, inside)
    assert reported(FRAME.format("lib/step", "step") + "lib.error: no mode").names(raised("error: no mode"), inside)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It should be (4, 2). However, I get (2, 4).", True),
        ("It should be (2, 4).", False),
        ("The docs say that it returns (2, 4).", False),
        ("It returns (2, 4, 3).", False),
    ],
)
def test_all_that_is_printed_may_be_told_in_a_sentence_on_the_reporters_release(text, shown):
    found, lines = reported(text, "print(a)\nprint(b)"), ("shape: (2, 4)",)
    assert bool(replace(found, takes_hints=True).output_in(lines)) == shown
    assert not found.output_in(lines) and not replace(found, takes_hints=True).output_in((*lines, "True"))


def session(*entries):
    return "```\n" + "".join(f">>> {code}\n{shown}\n" for code, shown in entries) + "```\n"


def shows(symptom, *lines):
    return any(output.is_in(lines) for output in symptom.outputs)


@pytest.mark.parametrize(
    "text",
    [
        f"A flat one gives:\n{session(('lib.size(flat)', 4))}Nested:\n{session(('lib.size(nested)', 7))}",
        f"This works:\n{session(('lib.size(flat)', 4))}This does not:\n{session(('lib.size(nested)', 7))}",
        "```\nprint(lib.size(flat))\n```\n```\n4\n```\nAnd\n```\nprint(lib.size(nested))\n```\n```\n7\n```",
    ],
    ids=["sessions", "one that works", "blocks"],
)
def test_an_example_of_the_right_behaviour_is_not_the_bug(text):
    assert (shows(reported(text), "4", "7"), shows(reported(text), "4", "5")) == (True, False)


@pytest.mark.parametrize("lead", ["This works fine:", "In version 1.2 it returned:", "It used to be:", "It should be:"])
def test_a_session_alone_is_no_symptom_if_it_shows_what_is_right(lead):
    assert not reported(f"{lead}\n{session(('lib.size(flat)', 4))}").is_definite


@pytest.mark.parametrize("lead", ["It depends on what was used to build it:", "The code used to reproduce it:"])
def test_what_is_used_to_do_something_is_not_the_past(lead):
    assert shows(reported(f"{lead}\n{session(('lib.size(flat)', 4))}"), "4")


def test_of_an_expected_and_an_actual_session_only_the_actual_one_counts():
    symptom = reported(f"### Expected\n{session(('lib.size()', 4))}### Actual\n{session(('lib.size()', 7))}")
    assert (shows(symptom, "7"), shows(symptom, "4")) == (True, False)


def test_the_versions_in_a_session_are_no_symptom():
    assert not reported(session(("lib.__version__", "'1.0rc1'"))).is_definite


@pytest.mark.parametrize(
    ("lead", "is_the_fault"),
    [
        ("In version 1.2 instances had no such attribute", False),
        ("#### Expected Results", False),
        ("It worked in 1.2, but now I get:", True),
        ("This should work:", True),
    ],
)
def test_an_exception_may_be_the_right_behaviour(lead, is_the_fault):
    text = f"{lead}\n{session(('lib.a.b', 'AttributeError: a has no b'))}"
    assert bool(reported(text).errors) == is_the_fault


def test_the_reporters_own_assertion_counts_whatever_values_it_tells():
    text = 'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\n    assert a == b, a\n'
    symptom = reported(text + "AssertionError: 94453", "assert a == b, a")
    failed = Event(kind="exception", type="AssertionError", message="17")
    assert symptom.names(failed, Circumstances("assert a == b, a", False, False))
    assert not symptom.names(failed, Circumstances("assert ready", False, False))


@pytest.mark.parametrize(("line", "is_the_same"), [(9, True), (10, False)])
def test_stock_wording_may_have_other_numbers_on_the_very_line(line, is_the_same):
    words = "could not broadcast input array from shape ({0},1) into shape ({0},)"
    symptom = reported(f"{FRAME.format('lib/step', 'step')}ValueError: {words.format(20)}")
    frames = [Frame("lib.step", "step", "/x/lib/step.py", line)]
    seen = Event(kind="exception", type="ValueError", message=words.format(30), frames=frames)
    assert symptom.names(seen, Circumstances(None, True, False)) == is_the_same


CALL = "```\nlib.size(flat)\n```\n"


@pytest.mark.parametrize(
    "text",
    [
        f"In lib 1.0:\n{CALL}returns\n`4`\n\nNow, the same in lib 1.1:\n{CALL}returns\n`7`",
        f"{CALL}Lib 1.9 and under outputs:\n```\n4\n```\nBut Lib 1.10 gives\n```\n7\n```",
        f"With v.1.6.2:\n{session(('lib.size(flat)', 7))}With v1.5:\n{session(('lib.size(flat)', 4))}",
        f"On 2.0:\n{session(('lib.size(flat)', 4))}On master:\n{session(('lib.size(flat)', 7))}",
        f"On 2.0:\n{session(('lib.size(flat)', 7))}",
        "Oddly, `lib.size(flat)` gives `7` here.",
    ],
    ids=["in sentences", "one code", "newer first", "a branch", "one release", "inline"],
)
def test_of_the_outputs_of_two_releases_the_newer_is_the_fault(text):
    assert (shows(reported(text), "7"), shows(reported(text), "4")) == (True, False)


def test_an_older_release_that_is_said_to_fail_is_no_foil():
    error = session(("lib.a", "AttributeError: lib has no a"))
    assert reported(f"It fails on 1.2:\n{error}On 1.3:\n{session(('lib.a', 4))}").errors


@pytest.mark.parametrize("lead", ["With a dict you get an error from Python:", "This is how Numlib works"])
def test_what_another_program_raises_is_no_symptom(lead):
    symptom = reported(f"{lead}\n{session(('lib.a(d)', 'RuntimeError: changed'))}Ours:\n{session(('lib.b(d)', 7))}")
    assert not symptom.errors and shows(symptom, "7")


@pytest.mark.parametrize(
    ("remark", "is_the_fault"), [("<--- this is wrong", False), ("# also wrong", True), ("", True)]
)
def test_an_exception_is_right_if_a_later_line_is_called_wrong(remark, is_the_fault):
    symptom = reported(session(("lib.solve(x)", "ValueError: no solution"), (f"lib.solve(y)  {remark}", 7)))
    assert (bool(symptom.errors), shows(symptom, "7")) == (is_the_fault, not is_the_fault)


def test_the_text_after_a_traceback_is_not_its_message():
    symptom = reported(f"```\n{FRAME.format('lib/step', 'step')}StopIteration: \n```\n\n### Expected outcome\n\nA bar")
    assert symptom.names(raised("StopIteration"), Circumstances(None, True, False))


def test_a_set_has_no_order_and_a_list_has():
    assert printed.lines_in("{(3, 2), (1, 4)}") == printed.lines_in("{(1, 4), (3, 2)}")
    assert printed.lines_in("[3, 2]") != printed.lines_in("[2, 3]")


@pytest.mark.parametrize(("first", "modules"), [("/home/me/run.py", {"algebra"}), ("/dev/algebra/algebra/a.py", set())])
def test_a_traceback_passes_through_a_checkout_unless_the_script_lies_there(first, modules):
    frames = "".join(f'  File "{path}", line 3, in f\n    g()\n' for path in (first, "/dev/algebra/algebra/a.py"))
    assert reported(f"```\nTraceback (most recent call last):\n{frames}KeyError: 1\n```").errors[0].modules == modules


def test_a_bare_value_in_a_comment_is_no_hint_beside_an_output_that_is_shown():
    code = "print(lib.size(flat))  # 4\n"
    assert reported(f"```\n{code}```", code).hinted
    assert not reported(f"{session(('lib.size(nested)', 7))}As it must:\n```\n{code}```", code).hinted


def test_a_set_in_a_message_has_no_order():
    symptom, inside = reported("We get `ValueError: got types {'a', 'b'}`:"), Circumstances(None, True, False)
    assert symptom.names(raised("ValueError: got types {'b', 'a'}"), inside)
    assert not symptom.names(raised("ValueError: got types {'b', 'c'}"), inside)


@pytest.mark.parametrize("shown", ["ValueError: got types {'a', 'b'}", "{'a', 'b'}"])
@pytest.mark.parametrize(("title", "counts"), [("The order of the types varies", False), ("Types are refused", True)])
def test_a_set_is_no_symptom_of_a_report_about_order(shown, title, counts):
    assert reported(f"# {title}\n{session(('lib.f()', shown))}").is_definite == counts


def test_a_division_is_no_path():
    assert printed.lines_in("(a/c)/1/(c**2)") != printed.lines_in("(a/c)/1/(c**3)")


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("`print(lib.f())`\n\nresults in\n\n`(7, 1)`\n\nThat is odd.", "(7, 1)"),
        ("Since `lib.f(1)` gives `4`, it is odd that `lib.f(2)` gives `7`.", "7"),
        ("The product is printed as `x -y` here.", "x -y"),
        ("```\nIn [1]: lib.f()\nOut[1]: \u2205\n```", "\u2205"),
        ("```\nIn [1]: lib.f()\nOut[1]: 7\n\nThe answer should be 3 here\n```", "7"),
        ("```\n>>> lib.f()\nFalse <- not expected\n```", "False"),
        ("```\nimport lib\nlib.f()\n>> Set(7)\n```", "Set(7)"),
        ("```\n>>> lib.f()\n7\n\nThis can lead to problems:\n```", "7"),
        ("Oddly, `lib.f(2)` gives `7`. It has:\n```\nif a.b():\n    return 3\n```", "7"),
        ("Oddly, `lib.f(1)` gives `7`. See this:\n\n`table = [1, 2]`", "7"),
    ],
)
def test_other_ways_to_show_a_value(text, wrong):
    assert shows(reported(text), wrong)


@pytest.mark.parametrize(
    "text",
    [
        "Since `lib.f(1)` gives `4`, I would expect `lib.f(2)` to be `8`.",
        "Given that `lib.f(1)` returns `4`, `lib.f(2)` is off.",
        "`lib.f(1)` gives `4`, so I would expect `lib.f(2)` to be `8`.",
    ],
)
def test_a_value_that_a_wish_is_argued_from_is_no_symptom(text):
    assert not shows(reported(text), "4")


def test_a_session_that_corrects_an_earlier_one_need_not_show():
    wrong, right = session(("lib.a", 7), ("lib.b", 1)), session(("lib.a", 4), ("lib.c", 2))
    assert shows(reported(f"Now:\n{wrong}It should give:\n{right}"), "7", "1")


def test_a_bare_type_in_a_session_counts_for_its_line_and_the_other_outputs_do_not():
    text = f"{session(('lib.solve(x)', '-' * 30 + '\nNotImplementedError'))}It is just\n{session(('lib.Set(x)', 7))}"
    symptom, where = replace(reported(text), takes_hints=True), Circumstances(None, True, False, "lib.solve(x)")
    assert not reported(text).names(raised("NotImplementedError: no way"), where)
    assert symptom.names(raised("NotImplementedError: no way"), where) and not symptom.outputs
    assert not symptom.names(raised("NotImplementedError: no way"), where._replace(statement="lib.Set(x)"))
    assert not symptom.names(raised("KeyError: 1"), where)


def test_a_type_in_a_listed_docstring_does_not_hide_the_exception():
    text = (
        "lib/step.py:9: in step\n    f()\n    Raises\n    ValueError\n        If it is odd\nE   ValueError: no number"
    )
    assert reported(f"```\n{text}\n```").names(raised("ValueError: no number"), Circumstances(None, True, False))


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ("# X has no valid feature names", True),
        ('# fit should warn "X has no valid feature names"', False),
        ("# No warning that X has no valid feature names", False),
        ("# Slow\nThe log says X has no valid feature names", False),
        (f"{FRAME.format('lib/step', 'step')}UserWarning: X has no valid feature names", True),
    ],
)
def test_a_warning_counts_if_it_is_the_title_or_was_raised(text, is_shown):
    seen = Observation(
        events=[], ending="exit", output="lib/a.py:3: UserWarning: X has no valid feature names\n  warn()"
    )
    assert bool(reported(text).shown_in_output(seen)) == is_shown


@pytest.mark.parametrize(
    ("before", "is_the_fault"),
    [
        ("### Expected outcome\n\nSimilar to what we get for a string, as shown:", False),
        ("**Expected behavior**\n\n```\nlib.a\n```\nSomething like this", False),
        ("### Expected outcome\n\nA plot. Instead:", True),
        ("### Expected outcome\n\nA plot.\n\n### Logs\n\nHere:", True),
        ("### Expected outcome\n\nA plot.\n\nActual outcome:", True),
        ("### Expected and actual behaviour\n\nSee:", True),
    ],
)
def test_what_stands_under_the_heading_of_the_expected_behaviour_is_no_symptom(before, is_the_fault):
    assert bool(reported(f"{before}\n{session(('lib.f()', 'ValueError: no such place'))}").errors) == is_the_fault
    assert shows(reported(f"{before}\n```\n7\n```"), "7") == is_the_fault


@pytest.mark.parametrize(
    ("text", "cause", "counts"),
    [
        ("BuildError: The wrapper could not be built, as follows", "", True),
        ("BuildError: The wrapper could not be built, as follows", "CalledProcessError", False),
        ("BuildError: Error while executing command: make all. Its output is:", "", False),
        ("CalledProcessError: Command 'make' returned non-zero exit status 2.", "", False),
    ],
)
def test_the_failure_of_another_program_is_no_symptom(text, cause, counts):
    kind, _, message = text.partition(": ")
    seen = msgspec.convert(
        {"kind": "exception", "type": kind, "message": message, "causes": [{"type": cause, "message": ""}]}, Event
    )
    assert reported(text).names(seen, Circumstances(None, True, False)) == counts


def test_an_announced_output_must_show_beside_a_later_example():
    symptom = reported(f"{CALL}Output:\n```\nsize 7\n```\nIn one process:\n{session(('lib.same()', True))}")
    assert (shows(symptom, "size 7", "True"), shows(symptom, "size 4", "True")) == (True, False)
