"""A closed SubprocVecEnv keeps its pipes open, which uses up file descriptors."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#2284",
    needs="stable-baselines3",
    symptom=WrongValue("whether each worker's pipe is closed"),
    duplicates=["DLR-RM/rl-baselines3-zoo#515"],
    workaround="After close(), close each of the env's remotes",
)
def test_closed_subproc_env_keeps_pipes(control):
    import gymnasium
    from stable_baselines3.common.vec_env import SubprocVecEnv

    envs = SubprocVecEnv([lambda: gymnasium.make("CartPole-v1")] * 2, start_method="fork")
    assert envs.reset().shape == (2, 4)
    with trigger():
        envs.close()
    if control:
        for remote in envs.remotes:
            remote.close()
    assert [process.exitcode for process in envs.processes] == [0, 0]
    compare([remote.closed for remote in envs.remotes], right=[True, True], wrong=[False, False])
