"""gym cannot be imported on Python 3.7 with importlib-metadata 5."""

import sys

from repro import Raises, case, trigger

PLUGIN = """
from gym.envs.registration import register

def add_envs():
    register("Plugged-v0", entry_point="plugin:Plugged")
"""


@case(
    "openai/gym#3110",
    # Earlier releases load no plugins, and do not use importlib-metadata.
    needs=["gym>=0.21", "python<3.8"],
    symptom=Raises(
        "AttributeError", "'EntryPoints' object has no attribute 'get'", inside="gym.envs.registration:load_env_plugins"
    ),
    varies="importlib-metadata",
    reporter={"python": "3.7"},
    note="Installing importlib-metadata 4.13 avoids it.",
    fresh=True,
)
def test_import_with_importlib_metadata_5(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    metadata = tmp_path / "plugin-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: plugin\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[gym.envs]\nplugin = plugin:add_envs\n")
    sys.path.append(str(tmp_path))
    with trigger():
        import gym
    assert gym.spec("plugin/Plugged-v0").entry_point == "plugin:Plugged"
