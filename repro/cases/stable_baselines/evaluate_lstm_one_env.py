"""A recurrent model built on several environments cannot be evaluated on one."""

from repro import Raises, case, trigger

from ._evaluation import assert_two_episodes, episode_rewards, for_one_env, recurrent_model
from ._support import gym_env


@case(
    "hill-a/stable-baselines#1015",
    needs="stable-baselines>=2.9",
    module="stable_baselines.common.evaluation",
    symptom=Raises(
        "ValueError",
        r"Cannot feed value of shape \(1, 4\) .* shape '\(2, 4\)'",
        inside="stable_baselines.*:evaluate_policy",
    ),
    workaround="Copy the parameters into a model built on one environment, and evaluate that",
)
def test_evaluate_lstm_one_env(control):
    model = recurrent_model(env_count=2)
    if control:
        model = for_one_env(model)
    # EvalCallback, which the report uses, wraps its environment like this.
    env = gym_env("CartPole-v1")
    with trigger():
        rewards = episode_rewards(model, env)
    assert_two_episodes(rewards)
