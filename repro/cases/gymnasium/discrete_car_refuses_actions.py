"""CarRacing with continuous=False refuses the actions of its own space."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Gymnasium#1253",
    needs=["gymnasium", "box2d", "pygame"],
    symptom=Raises("InvalidAction", r"invalid action `3\.0`", inside="gymnasium.envs.box2d.car_racing:step"),
    duplicates=["openai/gym#3304"],
)
def test_discrete_car_refuses_actions():
    import gymnasium
    import numpy as np

    env = gymnasium.make("CarRacing", continuous=False)
    env.reset(seed=0)
    gas = np.int64(3)
    assert gas in env.action_space
    with trigger():
        observation = env.step(gas)[0]
    assert observation.shape == (96, 96, 3)
    assert any(wheel.gas > 0 for wheel in env.unwrapped.car.wheels)
