"""parallel_to_aec() cuts continuous actions down to integers."""

from repro import WrongValue, case, compare, trigger

from .._walkers import move, walkers


@case(
    "Farama-Foundation/PettingZoo#939",
    needs="pettingzoo",
    symptom=WrongValue("where two agents stand after moves of 0.5 and -0.25"),
)
def test_continuous_actions_made_integers():
    from pettingzoo.utils.conversions import parallel_to_aec

    env = parallel_to_aec(walkers())
    env.reset()
    with trigger():
        env.step(move(0.5))
        env.step(move(-0.25))
    assert env.rewards == {"a": 1, "b": 1}
    compare([env.observe(agent).item() for agent in "ab"], right=[0.5, -0.25], wrong=[0, 0])
