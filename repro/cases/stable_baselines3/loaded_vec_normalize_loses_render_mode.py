"""A loaded VecNormalize hides the render mode of its new env."""

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/rl-baselines3-zoo#399",
    needs="stable-baselines3",
    symptom=WrongValue("the render mode after loading"),
    workaround="Set render_mode on the loaded wrapper",
)
def test_loaded_vec_normalize_loses_render_mode(control):
    import gymnasium
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    trained = VecNormalize(DummyVecEnv([lambda: gymnasium.make("CartPole-v1")]))
    trained.reset()
    trained.save("statistics.pkl")
    filmed = DummyVecEnv([lambda: gymnasium.make("CartPole-v1", render_mode="rgb_array")])
    with trigger():
        loaded = VecNormalize.load("statistics.pkl", filmed)
    if control:
        loaded.render_mode = filmed.render_mode
    assert loaded.venv is filmed
    assert loaded.obs_rms.mean.tolist() == trained.obs_rms.mean.tolist()
    compare(loaded.render_mode, right="rgb_array", wrong=None)
