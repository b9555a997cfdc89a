"""After a game that an illegal move ended, the next one starts with the wrong player."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/PettingZoo#1176",
    needs=["pettingzoo", "pygame"],
    symptom=WrongValue("the player who is asked to open the next game"),
    workaround="Make a new env after an illegal move",
)
def test_illegal_move_spoils_next_game(control):
    from pettingzoo.classic import tictactoe_v3

    env = tictactoe_v3.env()
    env.reset(seed=0)
    # The second player picks the square that is taken, and both leave.
    for action in [4, 4, None, None]:
        env.step(action)
    assert not env.agents
    if control:
        env = tictactoe_v3.env()
    with trigger():
        env.reset(seed=0)
    compare(env.agent_selection, right="player_1", wrong="player_2")
    env.step(4)
    assert env.agent_selection == "player_2"
    assert env.terminations == {"player_1": False, "player_2": False}
