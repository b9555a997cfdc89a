"""ale_py cannot be imported without gymnasium, which it does not require."""

from repro import Raises, case, trigger

from ._emulator import started


@case(
    "Farama-Foundation/Arcade-Learning-Environment#630",
    needs="ale-py",
    symptom=Raises("ModuleNotFoundError", "No module named 'gymnasium'", inside="ale_py.env:<module>"),
    fresh=True,
    silence_is_the_fix="The envs are optional, and the fix catches the ImportError around them",
    note="Install gymnasium as well.",
)
def test_import_needs_gymnasium():
    with trigger():
        import ale_py  # noqa: F401
    assert started("breakout").lives() == 5
