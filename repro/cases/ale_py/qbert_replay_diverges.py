"""Qbert plays out differently after its first state is restored."""

from repro import WrongValue, case, compare, trigger

from ._emulator import idle, started


@case(
    "Farama-Foundation/Arcade-Learning-Environment#412",
    duplicates=["Farama-Foundation/Arcade-Learning-Environment#732"],
    needs=["ale-py", "gymnasium"],
    symptom=WrongValue("the same two actions leave other bytes in memory"),
    control="The state is cloned five frames into the game",
)
def test_qbert_replay_diverges(control):
    ale = started("qbert", frames=5 if control else 0)
    state = ale.cloneState()
    first, _ = idle(ale, 2)
    assert first[0] != first[1]
    with trigger():
        ale.restoreState(state)
    assert ale.getEpisodeFrameNumber() == state.getEpisodeFrameNumber()
    second, _ = idle(ale, 2)
    compare(second, right=first, wrong=lambda memories: memories[1] != first[1])
