"""Resetting one env of a vector erases the episode statistics of the others."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1696",
    needs="gymnasium>=1.1",
    symptom=WrongValue("the recorded length and return of an episode of five steps"),
    workaround="Put RecordEpisodeStatistics around each env, not around the vector",
)
def test_partial_reset_wipes_statistics(control):
    import gymnasium
    from gymnasium.vector import AutoresetMode, SyncVectorEnv

    def make(length):
        env = gymnasium.make("CartPole-v1", max_episode_steps=length)
        return gymnasium.wrappers.RecordEpisodeStatistics(env) if control else env

    envs = SyncVectorEnv([lambda: make(3), lambda: make(5)], autoreset_mode=AutoresetMode.DISABLED)
    if not control:
        envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset(seed=0)
    for _ in range(3):
        ended = envs.step([0, 0])[3]
    assert ended.tolist() == [True, False]
    with trigger():
        envs.reset(options={"reset_mask": ended})
    envs.step([0, 0])
    episode = envs.step([0, 0])[-1]["episode"]
    compare((int(episode["l"][1]), float(episode["r"][1])), right=(5, 5), wrong=(2, 2))
