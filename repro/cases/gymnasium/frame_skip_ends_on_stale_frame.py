"""MaxAndSkipObservation repeats its previous observation when the episode ends during a skip."""

from repro import WrongValue, case, compare, trigger

from ._episodes import replay


@case(
    "Farama-Foundation/Gymnasium#1692",
    needs="gymnasium>=1.0",
    symptom=WrongValue("the last observation is the one before it"),
    control="The episode's length is a multiple of the skip",
)
def test_frame_skip_ends_on_stale_frame(control):
    from gymnasium.spaces import Box
    from gymnasium.wrappers import MaxAndSkipObservation

    length = 8 if control else 6
    env = MaxAndSkipObservation(replay(Box(0, 8, (1,)), range(length + 1)), skip=4)
    env.reset()
    first = env.step(0)[0]
    with trigger():
        last, _, terminated, _, _ = env.step(0)
    assert terminated
    compare([first.item(), last.item()], right=[4, length], wrong=[4, 4])
