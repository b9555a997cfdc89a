"""In the particle envs, continuous actions move an agent the opposite way from discrete ones."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/PettingZoo#1143",
    needs=["pettingzoo<1.26", "pygame"],
    symptom=WrongValue("the directions of the moves left, right, down and up"),
    control="The actions are discrete",
    note="From 1.26 these envs are in the package mpe2.",
)
def test_mpe_continuous_moves_reversed(control):
    import numpy as np

    # This module is simple_v2 or simple_v3, by release.
    from pettingzoo.mpe.simple import simple

    env = simple.env(continuous_actions=not control)
    directions = []
    for action in range(1, 5):
        env.reset(seed=0)
        with trigger():
            env.step(action if control else np.eye(5, dtype=np.float32)[action])
        velocity = env.observe("agent_0")[:2]
        directions.append(np.sign(velocity).tolist())
    compare(directions, right=[[-1, 0], [1, 0], [0, -1], [0, 1]], wrong=[[1, 0], [-1, 0], [0, 1], [0, -1]])
