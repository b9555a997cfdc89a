"""black_death_v3 hides the end of an episode."""

from repro import WrongValue, case, compare, trigger

from .._walkers import move, walkers
from ._causes import CAUSES


@case(
    "Farama-Foundation/SuperSuit#254",
    duplicates=["Farama-Foundation/SuperSuit#265"],
    needs=["supersuit", "pettingzoo"],
    symptom=WrongValue("whether an agent is done, at each step of an episode of two"),
    params={"ending": ["terminated", "truncated"]},
    control="The last step both terminates and truncates",
    causes=CAUSES,
)
def test_black_death_never_ends(ending, control):
    import supersuit

    env = supersuit.black_death_v3(walkers(endings=["terminated", "truncated"] if control else [ending]))
    env.reset(seed=0)
    with trigger():
        steps = [env.step({"a": move(1), "b": move(1)}) for _ in range(2)]
    done = [bool(terminated["a"] or truncated["a"]) for _, _, terminated, truncated, _ in steps]
    compare(done, right=[False, True], wrong=[False, False])
    assert not env.agents
