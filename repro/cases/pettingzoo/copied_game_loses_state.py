"""A copied or pickled game of tic-tac-toe has an empty board."""

import copy
import pickle

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/PettingZoo#1307",
    duplicates=["Farama-Foundation/PettingZoo#1186"],
    needs=["pettingzoo", "pygame"],
    symptom=WrongValue("the squares that are taken in the copy"),
    params={"way": ["deepcopy", "pickle"]},
    workaround="Reset the copy, and replay the moves on it",
)
def test_copied_game_loses_state(way, control):
    from pettingzoo.classic import tictactoe_v3

    def play(game):
        game.reset(seed=0)
        game.step(4)
        game.step(8)

    env = tictactoe_v3.env()
    play(env)
    with trigger():
        twin = copy.deepcopy(env) if way == "deepcopy" else pickle.loads(pickle.dumps(env))
    if control:
        play(twin)
    taken = twin.observe("player_1")["observation"].any(axis=2)
    compare(taken.ravel().nonzero()[0].tolist(), right=[4, 8], wrong=[])
    twin.step(0)
    assert [game.observe("player_1")["observation"].sum() for game in (env, twin)] == [2, 3]
