"""PPO2 mixes the rewards of its environments in TensorBoard's episode_reward."""

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env
from ._support import algorithm


@case(
    "hill-a/stable-baselines#123",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("each logged episode sums the rewards of both environments"),
)
def test_ppo2_episode_rewards_mixed(tmp_path):
    import tensorflow as tf
    from stable_baselines.common.vec_env import DummyVecEnv

    env = DummyVecEnv([lambda: toy_env(length=5, reward=1.0), lambda: toy_env(length=5, reward=100.0)])
    model = algorithm("PPO2")("MlpPolicy", env, n_steps=8, nminibatches=2, noptepochs=1, tensorboard_log=str(tmp_path))
    with trigger():
        model.learn(16)
    (log,) = tmp_path.glob("*/events.out.tfevents.*")
    values = [value for event in tf.train.summary_iterator(str(log)) for value in event.summary.value]
    # Early releases collect a second batch, so keep to the first episode of each environment.
    logged = [value.simple_value for value in values if value.tag == "episode_reward"][:2]
    # Read along the wrong axis, five steps alternate between the environments: 1 + 100 + 1 + 100 + 1.
    compare(logged, right=[5, 500], wrong=[203, 203])
