"""load() refuses an environment with the model's own MultiDiscrete actions."""

from repro import Raises, case, trigger

from .._envs import toy_env
from ._support import algorithm, vectorized, weights


@case(
    "hill-a/stable-baselines#25",
    needs=["stable-baselines>=2.0", "gym<0.11"],
    symptom=Raises("AssertionError", "must have at least the same action space", inside="stable_baselines.*:set_env"),
    varies="gym",
    workaround="Load without the environment, give it the model's action_space, then call set_env()",
    note="gym 0.10.5 cannot compare these spaces. Release 2.4.1 dropped the patch for that, and asks for a later gym.",
)
def test_multidiscrete_load_refused(control):
    import gym.spaces

    env = vectorized(lambda: toy_env(action_space=gym.spaces.MultiDiscrete([2, 3])))
    saved = algorithm("A2C")("MlpPolicy", env)
    saved.save("model.pkl")
    with trigger():
        model = algorithm("A2C").load("model.pkl", env=None if control else env)
        if control:
            env.action_space = model.action_space
            model.set_env(env)
    assert model.get_env() is env
    assert weights(model) == weights(saved)
