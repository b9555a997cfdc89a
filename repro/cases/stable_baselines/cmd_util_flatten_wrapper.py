"""cmd_util cannot be imported once gym has dropped FlattenDictWrapper."""

from repro import Raises, case, trigger

from .._envs import box
from ._goals import corridor


@case(
    None,
    # One gym from each side of the removal.
    needs=["stable-baselines>=2.0", "gym>=0.11,<0.16"],
    symptom=Raises("ImportError", r"FlattenDictWrapper", inside="stable_baselines.common.cmd_util:<module>"),
    varies="gym",
    note="gym 0.15.4 dropped the wrapper. The changelog of 2.9.0 has the fix, which came with pull request 565.",
)
def test_cmd_util_flatten_wrapper():
    import gym.wrappers

    # Only this module may fail: a package that does not load is another bug.
    import stable_baselines  # noqa: F401

    with trigger():
        from stable_baselines.common import cmd_util
    assert cmd_util.atari_arg_parser().parse_args(["--seed", "3"]).seed == 3
    # What needed the wrapper must work without it. On the older gym, early releases fail here for another reason.
    if not hasattr(gym.wrappers, "FlattenDictWrapper"):
        gym.register("Corridor-v0", entry_point=lambda: corridor(box(1), length=3))
        assert sorted(cmd_util.make_robotics_env("Corridor-v0", seed=0).reset().tolist()) == [0, 3]
