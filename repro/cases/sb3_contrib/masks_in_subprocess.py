"""MaskablePPO kills a SubprocVecEnv worker whose env cannot be pickled."""

from repro import Raises, case, trigger

from ._support import small_ppo, toy_env, weights


@case(
    "Stable-Baselines-Team/stable-baselines3-contrib#49",
    needs="sb3-contrib",
    symptom=Raises("EOFError", "", inside="sb3_contrib.common.maskable.utils:is_masking_supported"),
    workaround="Use DummyVecEnv",
    note="To see whether the env has action_masks(), the library fetches that method, and the whole env with it.",
)
def test_masks_in_subprocess(control):
    from sb3_contrib.common.wrappers import ActionMasker
    from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

    def masked():
        return ActionMasker(toy_env(), lambda _: [False, True])

    envs = DummyVecEnv([masked]) if control else SubprocVecEnv([masked], start_method="fork")
    model = small_ppo("MaskablePPO", envs)
    before = weights(model)
    with trigger():
        model.learn(8)
    assert envs.get_attr("actions") == [[1] * 8]
    assert weights(model) != before
    envs.close()
