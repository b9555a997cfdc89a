"""The library cannot be imported with TensorFlow 2."""

from repro import Raises, case, trigger

from ._support import algorithm, gym_env, weights


@case(
    "hill-a/stable-baselines#498",
    needs=["stable-baselines>=2.0", "tensorflow>=1.15"],
    symptom=Raises(
        "ModuleNotFoundError", r"No module named 'tensorflow\.contrib'", inside="stable_baselines.*:<module>"
    ),
    varies="tensorflow",
    fresh=True,
    note="Install TensorFlow 1.15 instead.",
)
def test_import_on_tensorflow_2():
    # A TensorFlow that does not load is not the library's failure.
    import tensorflow  # noqa: F401

    with trigger():
        from stable_baselines.common.policies import MlpPolicy
    assert weights(algorithm("A2C")(MlpPolicy, gym_env("CartPole-v1")))
