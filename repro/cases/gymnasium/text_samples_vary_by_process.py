"""A seeded Text space draws other strings in each process."""

import os
import subprocess
import sys

from repro import WrongValue, case, compare, trigger

SCRIPT = """
import string, sys, repro
from gymnasium.spaces import Text

options = {"charset": string.ascii_letters + string.digits} if "--charset" in sys.argv else {}
print(Text(20, min_length=20, seed=0, **options).sample())
repro.report_imports()
"""


@case(
    "Farama-Foundation/Gymnasium#1626",
    needs="gymnasium",
    symptom=WrongValue("two processes draw different strings from one seed"),
    workaround="Pass the charset as a string",
)
def test_text_samples_vary_by_process(control):
    def sample(hash_seed):
        arguments = [sys.executable, "-c", SCRIPT] + (["--charset"] if control else [])
        return subprocess.check_output(arguments, env=dict(os.environ, PYTHONHASHSEED=hash_seed)).strip()

    # Python picks a new hash seed for each process, unless it is given one.
    with trigger():
        first, second = sample("1"), sample("2")
    assert len(first) == len(second) == 20
    assert len(set(first)) > 10
    compare(first == second, right=True, wrong=False)
