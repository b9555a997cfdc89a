"""cmd_util cannot be imported once gym has dropped FlattenDictWrapper."""

from repro import Raises, case, trigger


@case(
    "hill-a/stable-baselines#565",
    # One gym from each side of the removal.
    needs=["stable-baselines>=2.0", "gym>=0.11,<0.16"],
    symptom=Raises("ImportError", r"FlattenDictWrapper", inside="stable_baselines.common.cmd_util:<module>"),
    varies="gym",
    note="gym 0.15.4 dropped the wrapper. The fix is part of a pull request about type checks.",
)
def test_cmd_util_flatten_wrapper():
    # Only this module may fail: a package that does not load is another bug.
    import stable_baselines  # noqa: F401

    with trigger():
        from stable_baselines.common import cmd_util
    assert cmd_util.atari_arg_parser().parse_args(["--seed", "3"]).seed == 3
