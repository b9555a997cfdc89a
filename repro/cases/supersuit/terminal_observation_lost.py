"""A parallel env that was made a vector env loses each episode's last observation."""

from repro import WrongValue, case, compare, trigger

from .._walkers import walkers
from ._causes import CAUSES


@case(
    "Farama-Foundation/SuperSuit#232",
    needs=["supersuit", "pettingzoo"],
    symptom=WrongValue("the terminal observations in the last step's infos"),
    causes=CAUSES,
)
def test_terminal_observation_lost():
    import numpy as np
    import supersuit

    envs = supersuit.pettingzoo_env_to_vec_env_v1(walkers(length=1))
    envs.reset(seed=0)
    with trigger():
        observations, _, _, truncated, infos = envs.step(np.array([[0.5], [-1]], np.float32))
    assert truncated.all()
    assert observations.tolist() == [[0], [0]]
    last = [info["terminal_observation"].item() for info in infos if "terminal_observation" in info]
    compare(last, right=[0.5, -1], wrong=[])
