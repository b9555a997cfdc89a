"""Chess observations show the board with left and right exchanged."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/PettingZoo#1004",
    needs=["pettingzoo", "chess", "pygame"],
    symptom=WrongValue("the files on which White sees the queens and the kings"),
)
def test_chess_board_seen_mirrored():
    # This module is chess_v5 or chess_v6, by release.
    from pettingzoo.classic.chess import chess

    env = chess.env()
    env.reset(seed=0)
    # The pieces show only after a move. No opening move is a queen's or a king's.
    for _ in range(2):
        env.step(env.last()[0]["action_mask"].argmax())
    with trigger():
        planes = env.observe("player_0")["observation"]
    # One side's queen and king, then the other's.
    files = ["abcdefgh"[column] for plane in (11, 12, 17, 18) for column in planes[:, :, plane].nonzero()[1]]
    compare("".join(files), right="dede", wrong="eded")
