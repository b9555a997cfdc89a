"""The library cannot be imported with Gymnasium 1.0 or later."""

from repro import Raises, case, trigger


@case(
    "DLR-RM/stable-baselines3#1955",
    needs="stable-baselines3",
    symptom=Raises(
        "ModuleNotFoundError",
        r"No module named 'gymnasium\.wrappers\.monitoring'",
        inside="stable_baselines3.common.vec_env.vec_video_recorder:<module>",
    ),
    varies="gymnasium",
    reporter={"stable-baselines3": "2.3.2"},
    note="Releases before 2.4.0 ask for a Gymnasium below 0.30, but installing another package can replace it. "
    "Later ones ask for 0.29.1 or later: below 1.1 up to 2.5.0, below 1.2 in 2.6.0, and below 1.3 up to 2.8.0.",
)
def test_import_on_gymnasium_1():
    # A Gymnasium that does not load is not the library's failure.
    import gymnasium

    env = gymnasium.make("CartPole-v1")
    with trigger():
        from stable_baselines3 import A2C
    # So that a pass says that these versions work together.
    model = A2C("MlpPolicy", env, n_steps=4, seed=0)
    before = model.policy.parameters_to_vector().tolist()
    assert model.learn(4).policy.parameters_to_vector().tolist() != before
