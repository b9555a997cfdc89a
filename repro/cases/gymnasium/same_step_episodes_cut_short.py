"""With same-step autoreset, recorded episodes after the first lose a step."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#1624",
    needs="gymnasium>=1.1",
    symptom=WrongValue("the lengths of three episodes of four steps"),
    control="The envs reset on the next step, which is the default",
)
def test_same_step_episodes_cut_short(control):
    import gymnasium
    from gymnasium.vector import AutoresetMode, SyncVectorEnv

    mode = AutoresetMode.NEXT_STEP if control else AutoresetMode.SAME_STEP
    inner = SyncVectorEnv([lambda: gymnasium.make("CartPole-v1", max_episode_steps=4)], autoreset_mode=mode)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(inner)
    envs.reset(seed=0)
    with trigger():
        infos = [envs.step([0])[-1] for _ in range(14)]
    compare([int(info["episode"]["l"][0]) for info in infos if "episode" in info], right=[4, 4, 4], wrong=[4, 3, 3])
