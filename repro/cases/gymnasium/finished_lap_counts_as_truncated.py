"""CarRacing reports a finished lap as truncated, not as terminated."""

from repro import WrongValue, case, compare

from ._racing import carry, ending, race


@case(
    "Farama-Foundation/Gymnasium#106",
    needs=["gymnasium", "box2d", "pygame"],
    symptom=WrongValue("terminated and truncated once every tile is visited"),
)
def test_finished_lap_counts_as_truncated():
    env = race()
    game = env.unwrapped
    carry(env, game.track)
    assert game.tile_visited_count == len(game.track)
    compare(ending(env), right=(True, False), wrong=(False, True))
