"""With numpy 2, the first step() of an env from gym.make fails on np.bool8."""

from repro import Raises, case, trigger


@case(
    "openai/gym#3294",
    # Later releases of numpy need a Python on which most of gym's were never run.
    needs=["gym", "numpy>=1.26,<2.3"],
    symptom=Raises("AttributeError", "module 'numpy' has no attribute 'bool8'", inside="gym.utils.*env_checker:*"),
    varies="numpy",
    workaround="Set np.bool8 = np.bool_ before using gym",
)
def test_step_on_numpy_2(control):
    import gym
    import numpy as np

    if control:
        np.bool8 = np.bool_
    env = gym.make("CartPole-v1")
    env.reset()
    with trigger():
        observation, reward = env.step(0)[:2]
    assert (observation.shape, reward) == ((4,), 1.0)
