"""agent_indicator_v0 puts infinity into observations whose space has no bounds."""

from math import inf

from repro import WrongValue, case, compare, trigger

from .._walkers import move, walkers
from ._causes import CAUSES


@case(
    "Farama-Foundation/SuperSuit#239",
    needs=["supersuit", "pettingzoo"],
    symptom=WrongValue("two agents' observations, each a position and two indicators"),
    workaround="Give the observation space finite bounds; the indicator is then the upper one",
    causes=CAUSES,
)
def test_agent_indicator_infinite(control):
    import supersuit

    env = supersuit.agent_indicator_v0(walkers(bound=1 if control else inf))
    env.reset(seed=0)
    with trigger():
        observations = env.step({"a": move(1), "b": move(-1)})[0]
    compare(
        [observations[agent].tolist() for agent in "ab"],
        right=[[1, 1, 0], [-1, 0, 1]],
        wrong=[[1, inf, 0], [-1, 0, inf]],
    )
