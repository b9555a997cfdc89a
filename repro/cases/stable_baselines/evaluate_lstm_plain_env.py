"""evaluate_policy() crashes on a plain env for an LSTM model built on several."""

from repro import Raises, case, trigger

from ._evaluation import assert_two_episodes, episode_rewards, for_one_env, recurrent_model
from ._support import gym_env


@case(
    "hill-a/stable-baselines#1141",
    needs="stable-baselines>=2.9",
    module="stable_baselines.common.evaluation",
    symptom=Raises(
        "ValueError",
        r"Cannot feed value of shape \(1, 4\) .* shape '\(2, 4\)'",
        inside="stable_baselines.*:evaluate_policy",
    ),
    workaround="Copy the parameters into a model built on one environment, and evaluate that on a DummyVecEnv",
    causes={
        "AssertionError at gym.envs.classic_control.cartpole:step": (
            "It still crashes: this release pads the observation, then gives the environment the whole batch of actions"
        )
    },
)
def test_evaluate_lstm_plain_env(control):
    import gym

    model = recurrent_model(env_count=2)
    if control:
        model = for_one_env(model)
    env = gym_env("CartPole-v1") if control else gym.make("CartPole-v1")
    with trigger():
        rewards = episode_rewards(model, env)
    assert_two_episodes(rewards)
