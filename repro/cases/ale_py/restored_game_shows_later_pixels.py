"""The first frame after a state is restored has pixels of the abandoned game."""

from repro import WrongValue, case, compare, trigger

from ._emulator import idle, started


@case(
    "Farama-Foundation/Arcade-Learning-Environment#739",
    needs=["ale-py", "gymnasium"],
    symptom=WrongValue("the first screen of a replay differs, though the memory and the later screens do not"),
    control="The state is cloned five frames into the game",
)
def test_restored_game_shows_later_pixels(control):
    ale = started("amidar", frames=5 if control else 0)
    state = ale.cloneState()
    memories, first = idle(ale, 3)
    assert len(set(memories)) == 3
    with trigger():
        ale.restoreState(state)
    replayed, second = idle(ale, 3)
    assert replayed == memories
    compare(second, right=first, wrong=lambda screens: screens[0] != first[0] and screens[1:] == first[1:])
