"""CarRacing goes on after a lap that covered more than lap_complete_percent of the tiles."""

from repro import WrongValue, case, compare

from ._racing import carry, ending, race


@case(
    "Farama-Foundation/Gymnasium#1269",
    needs=["gymnasium", "box2d", "pygame"],
    symptom=WrongValue("the episode is not over when the car is back at the start line"),
    duplicates=["openai/gym#3149"],
    control="The start line's tile does not count as visited from the outset",
)
def test_lap_complete_percent_ignored(control):
    import numpy as np

    env = race(lap_complete_percent=0.5)
    game = env.unwrapped
    # The car cuts off twenty tiles, and stops short of the line.
    carry(env, game.track[1:20] + game.track[40:-5])
    assert 0.5 < game.tile_visited_count / len(game.track) < 1
    assert not any(env.step(np.zeros(3))[2:4])
    if control:
        game.road[0].road_visited = False
    carry(env, game.track[-5:] + game.track[:2])
    compare(any(ending(env)), right=True, wrong=False)
