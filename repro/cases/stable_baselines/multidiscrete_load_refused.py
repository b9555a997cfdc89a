"""load() refuses an environment with the model's own MultiDiscrete actions."""

from repro import Raises, case, trigger

from .._envs import toy_env
from ._support import algorithm, vectorized, weights


@case(
    "hill-a/stable-baselines#25",
    # Later releases require gym 0.10.9, which compares these spaces itself.
    needs=["stable-baselines>=2.0,<2.1.2", "gym<0.11"],
    # Only early checkouts have it.
    module="stable_baselines.gail.mlp_policy",
    symptom=Raises("AssertionError", "must have at least the same action space", inside="stable_baselines.*:set_env"),
    varies="gym",
    workaround="Load without the environment, give it the model's action_space, then call set_env()",
    note="gym 0.10.5 cannot compare these spaces. From 2.1.2 the library requires a gym that can.",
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
