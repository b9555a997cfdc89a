"""Importing needs mpi4py, even for an algorithm that does not use MPI."""

from repro import Raises, case, trigger

from ._support import gym_env, weights


@case(
    None,
    needs="stable-baselines",
    symptom=Raises("ModuleNotFoundError", r"No module named 'mpi4py'", inside="stable_baselines:<module>"),
    note="The changelog of 2.8.0 makes mpi4py optional, as issue 430 had asked. Earlier releases declare it.",
    hides=["mpi4py"],
    fresh=True,
)
def test_import_without_mpi():
    with trigger():
        from stable_baselines import A2C, PPO2
    assert callable(PPO2.learn)
    model = A2C("MlpPolicy", gym_env("CartPole-v1"), n_steps=2)
    before = weights(model)
    model.learn(4)
    assert weights(model) != before
