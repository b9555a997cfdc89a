"""gym cannot be imported on Python 3.7 with importlib-metadata 5."""

from repro import Raises, case, trigger


@case(
    "openai/gym#3110",
    needs=["gym", "python<3.8"],
    symptom=Raises(
        "AttributeError", "'EntryPoints' object has no attribute 'get'", inside="gym.envs.registration:load_env_plugins"
    ),
    varies="importlib-metadata",
    reporter={"python": "3.7"},
    note="Installing importlib-metadata 4.13 avoids it.",
    fresh=True,
)
def test_import_with_importlib_metadata_5():
    with trigger():
        import gym
    assert gym.spec("CartPole-v1").id == "CartPole-v1"
