"""A script that leaves an AsyncVectorEnv open never exits."""

import subprocess
import sys

from repro import Hangs, case, trigger

SCRIPT = """
import sys, gym, repro

envs = gym.vector.make("CartPole-v1", num_envs=2)
envs.reset()
repro.report_imports()
if "--close" in sys.argv:
    envs.close()
print("ready", flush=True)
sys.stdin.readline()
"""


@case(
    "openai/gym#1544",
    needs="gym>=0.12.6",
    module="gym.vector",
    symptom=Hangs("subprocess:wait", after=3),
    workaround="Call close() on the vector env before the script ends",
)
def test_async_env_hangs_at_exit(control):
    arguments = [sys.executable, "-c", SCRIPT] + (["--close"] if control else [])
    script = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    # The script waits at its last line, so that a slow start cannot count as the hang.
    assert b"ready\n" in script.stdout
    with trigger():
        script.stdin.close()
        script.wait()
    assert script.returncode == 0
