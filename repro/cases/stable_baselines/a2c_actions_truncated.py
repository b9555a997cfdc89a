"""A2C truncates continuous actions to integers before it learns from them."""

from repro import WrongValue, case, compare, stopped_at, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#109",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("the update gets only the integer part of each action"),
    note="The report shows poor learning; the case checks its cause.",
)
def test_a2c_actions_truncated():
    import numpy as np

    # Bounds so wide that no action is clipped on its way to the environment.
    env = toy_env(action_space=box(2, low=-100.0, high=100.0))
    model = algorithm("A2C")("MlpPolicy", vectorized(lambda: env), n_steps=5)
    update = {}
    with trigger(), stopped_at("stable_baselines.a2c.a2c:_train_step", update.update):
        model.learn(5)
    taken = np.ravel(env.actions)
    assert taken.size == 10
    compare(update["actions"].ravel().tolist(), right=taken.tolist(), wrong=np.trunc(taken).tolist())
