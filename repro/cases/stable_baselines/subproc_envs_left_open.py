"""SubprocVecEnv.close() does not close the environments in its workers."""

from repro import WrongValue, case, compare, trigger

from .._envs import toy_env


@case(
    "hill-a/stable-baselines#898",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("no environment is closed"),
)
def test_subproc_envs_left_open(tmp_path):
    import inspect
    from functools import partial

    from stable_baselines.common.vec_env import SubprocVecEnv

    def make_env(name):
        env = toy_env()
        # The worker's memory ends with it, so closing has to leave a file.
        env.close = (tmp_path / f"{name}.closed").touch
        return env

    # Other start methods import TensorFlow again in each worker. Early releases always fork.
    options = {"start_method": "fork"} if "start_method" in inspect.signature(SubprocVecEnv).parameters else {}
    env = SubprocVecEnv([partial(make_env, name) for name in "ab"], **options)
    assert len(env.reset()) == 2
    with trigger():
        env.close()
    compare(sorted(path.stem for path in tmp_path.glob("*.closed")), right=["a", "b"], wrong=[])
