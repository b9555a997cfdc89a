"""Scaffolding for the cases that evaluate a recurrent model."""

from ._support import algorithm, gym_env


def recurrent_model(env_count):
    return algorithm("PPO2")(
        "MlpLstmPolicy", gym_env("CartPole-v1", env_count), n_steps=2, nminibatches=1, policy_kwargs={"n_lstm": 4}
    )


def for_one_env(model):
    """A copy of the model that takes one observation at a time."""
    copy = recurrent_model(env_count=1)
    copy.load_parameters(model.get_parameters())
    return copy


def episode_rewards(model, env):
    from stable_baselines.common.evaluation import evaluate_policy

    return evaluate_policy(model, env, n_eval_episodes=2, return_episode_rewards=True)[0]


def assert_two_episodes(rewards):
    assert len(rewards) == 2
    # No policy drops the pole in five steps.
    assert all(reward > 5 for reward in rewards)
