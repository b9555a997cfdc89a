"""Making a second vector env changes the autoreset mode that the first one reports."""

from repro import WrongValue, case, compare, trigger

from ._episodes import cartpoles


@case(
    "Farama-Foundation/Gymnasium#1623",
    needs="gymnasium>=1.1",
    symptom=WrongValue("the modes in the metadata of the two vector envs"),
    workaround="Replace each vector env's metadata with a copy before making the next",
)
def test_vector_envs_share_autoreset_mode(control):
    from gymnasium.vector import AutoresetMode

    training = cartpoles(5, autoreset_mode=AutoresetMode.SAME_STEP)
    if control:
        training.metadata = dict(training.metadata)
    with trigger():
        evaluation = cartpoles(5, autoreset_mode=AutoresetMode.NEXT_STEP)
    modes = [envs.metadata["autoreset_mode"].name for envs in (training, evaluation)]
    compare(modes, right=["SAME_STEP", "NEXT_STEP"], wrong=["NEXT_STEP", "NEXT_STEP"])
