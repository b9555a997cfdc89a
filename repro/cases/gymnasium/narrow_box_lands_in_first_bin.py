"""DiscretizeObservation puts every value of a very narrow Box into the first bin."""

from repro import WrongValue, case, compare, trigger

from ._episodes import replay


@case(
    "Farama-Foundation/Gymnasium#1716",
    needs="gymnasium>=1.2.1",
    symptom=WrongValue("the bins of a low, a middle and a high value"),
    reporter={"gymnasium": "1.4.0"},
    workaround="Apply RescaleObservation first",
)
def test_narrow_box_lands_in_first_bin(control):
    from gymnasium.spaces import Box
    from gymnasium.wrappers import DiscretizeObservation, RescaleObservation

    env = replay(Box(0, 6e-9, (1,)), [1e-9, 3e-9, 5e-9])
    env = DiscretizeObservation(RescaleObservation(env, 0.0, 1.0) if control else env, bins=3)
    with trigger():
        bins = [env.reset()[0], env.step(0)[0], env.step(0)[0]]
    compare(bins, right=[0, 1, 2], wrong=[0, 0, 0])
