"""From what reporters write to a script, with nothing run."""

import string
import subprocess
import sys

import pytest

from repro.catalogue.cases import Catalogue
from repro.issues.attachments import files_in
from repro.issues.blocks import blocks_of
from repro.issues.drafts import drafts_of
from repro.issues.names import Importer, defined_and_missing
from repro.issues.paste import lines_of
from repro.issues.snippets import pieces_of, snippet_in
from repro.issues.stated import on_the_index, stated_python, stated_versions
from repro.issues.tracebacks import parse
from repro.sources.requirements import pip_installs

MATRIX = Catalogue().matrix
FILES = {"gymnasium/__init__.py": b"", "gymnasium/spaces/__init__.py": b"from .box import (\n Box,\n)"}
FILES |= {"gymnasium/spaces/box.py": b"class Box: pass", "gymnasium/env.py": b"def model(): pass"}
PLAIN = "import gymnasium as gym\nenv = gym.make('A')\n"


ALGEBRA = {
    "algebra/__init__.py": b"from .core import *\nfrom .printing import pprint",
    "algebra/core/__init__.py": b"from ..terms import *",
    "algebra/terms.py": b"def expand(term): pass\npi = 3",
    "algebra/letters.py": f"{', '.join(string.ascii_lowercase)}, theta = make()".encode(),
    "algebra/measures/__init__.py": b"from .base import convert_to, joule",
    "algebra/measures/base.py": b'def convert_to(a):\n    ">>> from algebra import measures as u"\njoule = 1',
}


def drafts(text, packages=("gymnasium",), files=FILES, has_output=False):
    snippets = [snippet for _, snippet in pieces_of(blocks_of(text)) if snippet]
    failures, importer = parse(lines_of(text), "").failures, Importer(MATRIX, text, packages, [], lambda _: files)
    return drafts_of(snippets, failures, importer, has_output=has_output, files=files_in(blocks_of(text)))


def run(draft, folder):
    return subprocess.run([sys.executable, "-c", draft.code], cwd=folder, capture_output=True, text=True)


def squeezed(code):
    return [line for line in code.split("\n") if line]


SHAPES = {
    "a shell fence": (f"```shell\n{PLAIN}```", "marked shell"),
    "a fence that is never closed": (f"So:\n```python\n{PLAIN}", ""),
    "a fence after words": (f"So: ```python\n{PLAIN}```\nThanks", ""),
    "code on the fence's line": (f"```{PLAIN}```", ""),
    "a quote": ("".join(f"> {line}\n" for line in ["```", *PLAIN.splitlines(), "```"]), ""),
    "a list item": ("1. Run\n" + "".join(f"   {line}\n" for line in ["```", *PLAIN.splitlines(), "```"]), ""),
    "details": (f"<details>\n```py\n{PLAIN}```\n</details>", ""),
    "no fence": (f"I run this (see below)\n\n{PLAIN}\nand it fails.", ""),
    "single backticks": (f"`{PLAIN.strip()}`", ""),
    "prompts": ("```\n" + "".join(f">>> {line}\n" for line in PLAIN.splitlines()) + "```", "prompts"),
    "IPython": ("".join(f"In [1]: {line}\n" for line in PLAIN.splitlines()), "prompts"),
    "pip and magics": (f"```\n!pip install gymnasium\n%matplotlib inline\n{PLAIN}```", "!pip install"),
    "a traceback in the fence": (f'```\n{PLAIN}Traceback (most recent call last):\n  File "a.py", line 1\n```', "traceback"),
    "words in the fence": (f"```\nHere is my code\n{PLAIN}and then it fails\n```", "not Python"),
    "curly quotes": (f"```\n{PLAIN}```".replace("'A'", "\u2018A\u2019"), "quotes"),
    "a missing import": ("```\nenv = gym.make('A')\n```", "added `import gymnasium as gym`"),
    "a fragment at its end": (f"```\n{PLAIN}agent.learn(env)\n```", "`agent` is not defined"),
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_each_way_of_writing_gives_the_same_script_and_tells_its_edits(shape):
    text, edit = SHAPES[shape]
    draft = drafts(text)[0]
    assert squeezed(draft.code) == squeezed(PLAIN)
    assert edit in "; ".join(draft.edits) and bool(edit) == bool(draft.edits)


def test_a_block_gets_the_earlier_ones_that_it_needs_and_no_output():
    blocks = ["import gymnasium as gym", "Box(0, 1)\n(7, 7)", "gym.other()", "env = gym.make('A')"]
    assert squeezed(PLAIN) in [squeezed(one.code) for one in drafts("".join(f"```\n{one}\n```\n" for one in blocks))]


def test_a_statement_goes_on_while_its_bracket_is_open(tmp_path):
    assert run(drafts("```\n>>> parts = (1 +\n         2)\n>>> parts\n3\n```")[0], tmp_path).stdout == "3\n"


@pytest.mark.parametrize(("flag", "status"), [("", 0), (" -We", 1), (" -W error", 1)])
def test_a_command_that_fails_gives_its_code(tmp_path, flag, status):
    command = f"$ pip install a\n$ python3{flag} -c 'import warnings; warnings.warn(\"old\")'"
    done = run(drafts(f"```bash\n{command}\nTraceback (most recent call last):\nUserWarning: old\n```")[0], tmp_path)
    assert done.returncode == status and "UserWarning: old" in done.stderr


def test_gym_is_gym_in_a_report_about_gym():
    assert drafts("```\ngym.make('A')\n```", ["gym", "gymnasium"])[0].code.startswith("import gym\n")


def test_a_name_is_imported_from_the_library_but_a_variable_is_not():
    draft = drafts("```\nprint(Box(np.zeros(2)), time.time())\nmodel.fit()\n```")[0]
    assert squeezed(draft.code)[:3] == ["from gymnasium.spaces import Box", "import numpy as np", "import time"]
    assert draft.undefined == ("model",)


def test_lost_indentation_comes_back():
    text = "import os\nfor turn in range(2):\nstep = os.getpid()\n\nif step:\nprint(step)\nprint(turn)"
    assert squeezed(drafts(text)[0].code)[2:] == [
        "    step = os.getpid()",
        "    if step:",
        "        print(step)",
        "    print(turn)",
    ]


@pytest.mark.parametrize(
    ("written", "eased"),
    [
        ("while True:\n    env.step()", "for _ in range(1000):\n    env.step()"),
        ("for é in range(int(1e6)): env.step()", "for é in range(1000): env.step()"),
        ("env.learn(total_timesteps=20_000)", "env.learn(total_timesteps=1000)"),
        ("gym.make('é', render_mode='human')", "gym.make('é', render_mode=\"rgb_array\")"),
        ("env.render()", "pass"),
        ("env.imshow('frame', 1)", "pass"),
        ("input('Press a key')", "pass"),
    ],
)
def test_an_eased_draft_comes_before_the_one_that_was_written(written, eased):
    first, second = drafts(f"```\n{PLAIN}{written}\n```")
    assert (first.code, second.code, len(first.edits), second.edits) == (
        f"{PLAIN}{eased}\n",
        f"{PLAIN}{written}\n",
        1,
        (),
    )


def test_a_loop_with_a_way_out_is_left_alone():
    assert len(drafts(f"```\n{PLAIN}while True:\n    if env.step(): break\n```")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "gymnasium==0.29.1", "- Gymnasium: 0.29.1", "Version of gymnasium: 0.29.1", "gymnasium (v0.29.1)",
        "gymnasium        0.29.1", "Name: gymnasium\nVersion: 0.29.1", "`pip install gymnasium[box2d]==0.29.1`",
        "It was fine for me until I moved on from gymnasium 0.28.1 last week.\n\n* gymnasium 0.29.1",
    ],
)  # fmt: skip
def test_a_stated_version(text):
    assert stated_versions(MATRIX, text, "gymnasium")[0] == "0.29.1" and not stated_versions(MATRIX, text, "gym")


def test_a_bound_and_another_packages_version_are_not_the_reporters():
    assert not stated_versions(MATRIX, "gymnasium>=0.28 mo-gymnasium 1.0 gymnasium-robotics 1.2", "gymnasium")
    assert stated_versions(MATRIX, "- PyTorch: 2.1.0+cu118", "torch") == ["2.1.0"]
    assert on_the_index(["0.26", "9.9", "1.0"], ["0.26.0", "0.26.2", "1.0"]) == ["0.26.2", "1.0"]


@pytest.mark.parametrize("text", ["/envs/lib/python3.8/site-packages", r"C:\Python38\lib", "Python version: 3.8.10"])
def test_the_reporters_python(text):
    assert stated_python(MATRIX, text) == "3.8"


def test_whatever_follows_a_prompt_is_code():
    assert drafts("It fails:\n`>>> gymnasium.utils.checker`\n")[0].code.startswith("import gymnasium\n")


def test_a_variable_is_printed_only_if_a_comment_calls_its_value_wrong():
    code = "import gymnasium as gym\nsize = gym.size()  # 7, should be 3\ncount = gym.count()  # 2 of them\n"
    assert drafts(f"```\n{code}```")[0].edits == ("printed the value of `size`",)


@pytest.mark.parametrize(
    ("code", "last"),
    [
        ("  1 import gymnasium as gym\n  2 \n  3 if gym:\n  4     gym.make('A')", "    gym.make('A')"),
        ("import gymnasium as gym\nprint gym.a, 2", "print(gym.a, 2)"),
        ("import pytest\n@pytest.mark.parametrize('a', [1, 2])\ndef test_it(a):\n    assert a", "for a in [1, 2]: test_it(a)"),
    ],
    ids=["numbered lines", "Python 2", "a test with parameters"],
)  # fmt: skip
def test_other_forms_of_code_become_a_script(code, last):
    assert squeezed(drafts(f"```\n{code}\n```")[0].code)[-1] == last


def test_code_that_starts_processes_without_a_guard_runs_as_in_a_notebook_and_then_as_it_is():
    code = "import multiprocessing\nmultiprocessing.get_context('spawn').Pool(1).close()\n"
    assert [one.code for one in drafts(f"```\n{code}```")] == [f"del __file__\n{code}", code]


@pytest.mark.parametrize(
    ("code", "added"),
    [
        ("pprint(expand(pi))", ["from algebra import expand", "from algebra import pi", "from algebra import pprint"]),
        ("from algebra import *\nexpand(x)", ["from algebra.letters import x"]),
        ("alg.expand(1)", ["import algebra as alg"]),
        ("from elsewhere import *\nexpand(x)", []),
        ("agent.expand(1)", []),
        ("at.expand(1)", ["import algebra.terms as at"]),
        ("algebra.terms.expand(1)", ["import algebra.terms"]),
        ("print(x)\nx = 2", ["from algebra.letters import x"]),
        ("print(theta)", ["from algebra.letters import theta"]),
        ("print(u.km)", ["import algebra.measures as u"]),
        ("terms.expand(1)", ["from algebra import terms"]),
        ("convert_to(joule)", ["from algebra.measures import convert_to", "from algebra.measures import joule"]),
        ("print(joule)", []),
    ],
)
def test_what_the_library_offers_is_imported(code, added):
    text = "```\n" + "".join(f">>>{line}\n" for line in code.split("\n")) + "```"
    edits = drafts(text, ["algebra"], ALGEBRA)[0].edits
    assert [edit[7:-1] for edit in edits if edit.startswith("added")] == added


def test_a_call_that_a_sentence_says_fails_is_code_and_a_drawing_is_none():
    assert squeezed(drafts("`Box(0, 1)` raises a `ValueError`")[0].code)[-1] == "Box(0, 1)"
    assert not drafts("It is a `Box(0, 1)` now.\n```\n-+---+-\n |   |\nn = 1\n```")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Using conda or pip install doesn't affect the output.", []),
        ("A plain pip install works fine", []),
        ("I ran pip install gym==0.21 yesterday", ["gym"]),
        ("pip install gym and then run it", ["gym"]),
        ("I ran `pip install gym minigrid` first", ["gym", "minigrid"]),
        ("RUN python -m pip install -U gym\nsudo pip3 install minigrid", ["gym", "minigrid"]),
    ],
)
def test_the_words_of_a_sentence_are_not_installed(text, names):
    assert [need.name for need in pip_installs(text)] == names


def test_a_value_that_a_session_draws_is_drawn_by_the_library():
    code = drafts("```\nIn [1]: pi\nOut[1]:\n\u2500\u2500\n```", ["algebra"], ALGEBRA)[0].code
    assert squeezed(code)[-2:] == ["from algebra import pprint", "pprint(pi)"]


def test_the_example_that_calls_what_the_title_names_comes_first():
    text = "".join(f"```\nimport gymnasium\ngymnasium.{name}()\n```\n" for name in ("make_one", "list_all"))
    snippets = [snippet_in(block) for block in blocks_of(text)]
    importer = Importer(MATRIX, text, ["gymnasium"], [], lambda _: FILES)
    assert drafts_of(snippets, [], importer, title="# list_all raises")[0].code == snippets[1].code


def test_a_version_in_json_belongs_to_the_name_before_it():
    text = '{\n  "numpy": {\n    "version": "1.2"\n  },\n  "gymnasium": {\n    "version": "0.29.1"\n  }\n}'
    assert stated_versions(MATRIX, text, "gymnasium") == ["0.29.1"]


@pytest.mark.parametrize(
    ("code", "defined", "missing"),
    [
        ("count: int = 1", {"count"}, set()),
        ("if ready:\n    size: Size = 1", {"size"}, {"ready", "Size"}),
        ("squares = [x * x for x in xs]", {"squares"}, {"xs"}),
        ("def f():\n    return [x for x in xs]", {"f"}, {"xs"}),
    ],
)
def test_only_the_reporters_own_names_are_defined_or_missing(code, defined, missing):
    assert defined_and_missing(code) == (defined, missing)


def test_a_module_that_python_has_since_dropped_is_still_a_standard_one():
    assert drafts(f"```\n{PLAIN}imp.reload(gym)\n```")[0].edits == ("added `import imp`",)


def test_drawing_an_image_is_no_window():
    assert len(drafts(f"```\n{PLAIN}env.imshow([[1]])\n```")) == 1


@pytest.mark.parametrize(
    ("session", "printed"),
    [
        (">>> 1 + 2\n3\n>>> _ * 2\n6", "3\n6\n"),
        ("In [7]: 3\nOut[7]: 3\nIn [8]:  4\nOut[8]: 4\nIn [9]: _7 + Out[8]\nOut[9]: 7", "3\n4\n7\n"),
        (">>> a, _ = 1, 2\n>>> a\n1", "1\n"),
        (">>a = 'é'\n>> a\n'é'", "'é'\n"),
        ("In [1]: a = 2\n        b = a + 1\n        b\nOut[1]: 3", "3\n"),
        (">>> é = 2; é + 1\n3", "3\n"),
        ("In [1]: print(' ' * 8 + 'a')\n        a", "        a\n"),
        (">> a = 2\n>>> a\n2", "2\n"),
        ("import math\n\nhalf = 0.5\n>>> math.ceil(half)\n1", "1\n"),
        ("import math\nmath.floor(1.5)\n>>> math.ceil(1.5)\n2", "2\n"),
        ("import math\nmath.floor(1.5)\n>> Integer(1)\n\nmath.ceil(1.5)\n\n>>> array([2,\n    3])", "1\n2\n"),
    ],
    ids=[
        "the last value",
        "numbered values",
        "a throwaway",
        "short prompts",
        "a cell",
        "one line",
        "indented output",
        "one short prompt",
        "after plain code",
        "after a plain call",
        "prompts before values",
    ],
)
def test_a_session_prints_what_it_showed(session, printed, tmp_path):
    assert run(drafts(f"```\n{session}\n```")[0], tmp_path).stdout == printed


@pytest.mark.parametrize(
    ("session", "last"),
    [
        ("In [1]: type([])\nOut[1]: list", "print(IPython.lib.pretty.pretty(type([])))"),
        ("In [1]: dict(a=1, b=2)\nOut[1]:\n{'a': 1,\n 'b': 2}", "print(IPython.lib.pretty.pretty(dict(a=1, b=2)))"),
        (">>> type([])\n<class 'list'>", "print(repr(type([])))"),
        ("In [1]: x * y\nOut[1]: x\u22c5y\nIn [2]: x\nOut[2]: x", "pprint(x)"),
        (">>> pprint(x * y)\nx\u22c5y\n>>> x\nx", "print(repr(x))"),
    ],
)
def test_a_value_is_printed_as_the_prompt_did(session, last):
    assert squeezed(drafts(f"```\n{session}\n```", ["algebra"], ALGEBRA)[0].code)[-1] == last


def test_where_an_output_is_shown_other_ways_to_print_come_later():
    found = drafts("```\n>>> expand(1)\n1\n>>> expand(2)\n```", ["algebra"], ALGEBRA, has_output=True)
    assert [squeezed(one.code)[-2:] for one in found] == [
        ["print(repr(expand(1)))", "expand(2)"],
        ["print((expand(1)))", "expand(2)"],
        ["pprint(expand(1))", "expand(2)"],
        ["print(repr(expand(1)))", "sys.displayhook(expand(2))"],
    ]


@pytest.mark.parametrize(("comment", "printed"), [("# output: 7", "3\n"), ("# now the next step", "")])
def test_a_comment_below_a_call_may_give_its_value(comment, printed, tmp_path):
    assert (
        run(drafts(f"```\nimport math\nmath.floor(3.5)\n{comment}\nmath.ceil(1)\n```")[0], tmp_path).stdout == printed
    )


def test_output_between_the_lines_of_code_is_not_its_end(tmp_path):
    text = "```\nimport os\nprint('one is', 1)\none is: 1 1\nprint('two is', 2)\ntwo is: 2 2\n```"
    assert run(drafts(text)[0], tmp_path).stdout == "one is 1\ntwo is 2\n"
    assert squeezed(snippet_in(blocks_of(text)[0]).output) == ["one is: 1 1", "two is: 2 2"]


@pytest.mark.parametrize(("lead", "is_code"), [("But if I do", True), ("It returns", False)])
def test_a_call_of_the_reporters_own_class_is_code_unless_it_is_shown_as_a_value(lead, is_code):
    pieces = pieces_of(blocks_of(f"```\nclass Duck: pass\n```\n{lead}\n```\nDuck() + 1\n```"))
    assert bool(pieces[1][1]) == is_code


READS = "```\nprint(open('a.csv').read().split())\n```\n"


@pytest.mark.parametrize(
    "text",
    [
        f"With `a.csv`:\n```\n1,é\n```\n{READS}",
        f"```\n$ cat > a.csv <<EOF\n1,é\nEOF\n```\n{READS}",
        f"```\n$ cat a.csv\n1,é\n$ ls\n```\n{READS}",
        f"```\n%%writefile a.csv\n1,é\n```\n{READS}",
        "```\n# mine.py\nrows = open('a.csv').read().split()\n```\na.csv\n```\n1,é\n```\n```\nimport mine\nprint(mine.rows)\n```",
    ],
    ids=["named before", "a here document", "listed", "a magic", "a module"],
)
def test_a_file_that_the_report_spells_out_is_written(text, tmp_path):
    draft = next(one for one in drafts(text) if "print" in one.code)
    assert run(draft, tmp_path).stdout == "['1,é']\n" and "wrote a.csv from the report's text" in draft.edits


@pytest.mark.parametrize(
    ("lead", "text"),
    [
        *(
            (lead, "1,2")
            for lead in ["It writes this to a.csv:", "Loading a.csv:", "Both a.csv and b.csv:", "With a.zip:"]
        ),
        *((lead, "1,2") for lead in ["With ../a.csv:", "With /tmp/a.csv:"]),
        ("With a.csv:", "ValueError: no header"),
        ("With a.csv:", "table.parse('a.csv')"),
    ],
)
def test_only_a_block_that_is_surely_a_files_content_is_written(lead, text):
    assert not files_in(blocks_of(f"{lead}\n```\n{text}\n```"))


@pytest.mark.parametrize("ending", ["", "if __name__ == '__main__':\n    unittest.main()\n"])
def test_a_test_case_raises_its_own_exception(ending, tmp_path):
    code = "import unittest\nclass A(unittest.TestCase):\n    def setUp(self): self.a = {}\n    def test(self): self.a[1]\n"
    assert run(drafts(f"```\n{code}{ending}```")[0], tmp_path).stderr.endswith("KeyError: 1\n")


@pytest.mark.parametrize(
    ("code", "is_let_out"),
    [
        ("try:\n    int('a')\nexcept ValueError as error:\n    print(error)", True),
        ("import pytest\nwith pytest.raises(\n    ValueError\n):\n    int('a')", False),
        ("import traceback\ntry:\n    int('a')\nexcept Exception:\n    traceback.print_exc()", True),
        ("try:\n    int('a')\nexcept ValueError:\n    print('refused, as it must be')", False),
        ("try:\n    int('a')\nexcept ValueError:\n    number = 0", False),
    ],
    ids=["printed", "expected", "traced", "welcomed", "handled"],
)
def test_the_reported_exception_is_let_out_where_it_is_caught_to_be_shown(code, is_let_out, tmp_path):
    found = drafts(f"```\n{code}\n```\nI get ValueError: invalid literal")
    assert [run(one, tmp_path).returncode for one in found] == [0, 1][: 1 + is_let_out]


def test_the_last_value_is_also_shown_as_in_a_notebook(tmp_path):
    found = drafts(
        "```\nclass A:\n    def _repr_html_(self): return 1 / 0\nA()\n```\nZeroDivisionError: division by zero"
    )
    assert [run(one, tmp_path).returncode for one in found] == [0, 1]


@pytest.mark.parametrize("quoted", ["from .box import Box", "if gym.a():\n    return gym.b()"])
def test_what_is_quoted_from_the_librarys_source_is_not_run(quoted):
    assert [one.code for one in drafts(f"```\n{PLAIN}```\nIt has:\n```\n{quoted}\n```")] == [PLAIN]
