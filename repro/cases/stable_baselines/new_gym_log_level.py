"""No model can be built with gym 0.22 or later, which renamed logger.MIN_LEVEL."""

from repro import Raises, case, trigger

from ._support import algorithm, gym_env, weights


@case(
    "LucasAlegre/sumo-rl#103",
    # gym 0.26 cannot be imported with the older numpy of these stacks.
    needs=["stable-baselines", "gym>=0.21", "numpy==1.19.5"],
    symptom=Raises(
        "AttributeError",
        r"module 'gym\.logger' has no attribute 'MIN_LEVEL'",
        inside="stable_baselines.common.base_class:__enter__",
    ),
    varies="gym",
    note="Install gym 0.21 instead.",
)
def test_new_gym_log_level():
    a2c, env = algorithm("A2C"), gym_env("CartPole-v1")
    # Training is in the trigger, so that a pass says that these versions work together.
    with trigger():
        model = a2c("MlpPolicy", env, n_steps=4)
        before = weights(model)
        model.learn(8)
    assert weights(model) != before
