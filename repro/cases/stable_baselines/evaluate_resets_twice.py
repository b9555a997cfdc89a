"""evaluate_policy() resets a VecEnv twice between episodes."""

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#906",
    needs="stable-baselines>=2.9",
    module="stable_baselines.common.evaluation",
    symptom=WrongValue("every second episode is reset without being played"),
    workaround="Evaluate on the plain environment, not on a VecEnv",
)
def test_evaluate_resets_twice(control):
    from stable_baselines.common.evaluation import evaluate_policy

    env = toy_env(length=1)
    step, played = env.step, []

    def numbered_step(action):
        played.append(env.resets)
        return step(action)

    env.step = numbered_step
    model = algorithm("A2C")("MlpPolicy", vectorized(toy_env))
    with trigger():
        evaluate_policy(model, env if control else vectorized(lambda: env), n_eval_episodes=3)
    compare(played, right=[1, 2, 3], wrong=[1, 3, 5])
