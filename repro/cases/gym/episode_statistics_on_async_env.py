"""RecordEpisodeStatistics around an AsyncVectorEnv fails when an episode ends."""

from repro import Raises, case, trigger


@case(
    "openai/gym#2584",
    needs="gym>=0.19",
    module="gym.wrappers.record_episode_statistics",
    symptom=Raises(
        "TypeError",
        "'tuple' object does not support item assignment",
        inside="gym.wrappers.record_episode_statistics:step",
    ),
    workaround="Use a SyncVectorEnv",
)
def test_episode_statistics_on_async_env(control):
    import gym

    def short_env():
        return gym.wrappers.TimeLimit(gym.make("CartPole-v1").unwrapped, max_episode_steps=2)

    kind = gym.vector.SyncVectorEnv if control else gym.vector.AsyncVectorEnv
    envs = gym.wrappers.RecordEpisodeStatistics(kind([short_env] * 2))
    envs.reset()
    envs.step([0, 0])
    with trigger():
        envs.step([0, 0])
    assert list(envs.length_queue) == [2, 2]
    envs.close()
