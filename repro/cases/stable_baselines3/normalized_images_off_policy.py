"""SAC cannot store channel-last images from an env in VecNormalize."""

from repro import Raises, case

from ._training import assert_sac_trains


@case(
    "DLR-RM/stable-baselines3#819",
    needs="stable-baselines3",
    symptom=Raises(
        "ValueError",
        r"could not broadcast input array from shape \((\d+,)?\d+,\d+,3\) into shape \((\d+,)?3,\d+,\d+\)",
        inside="stable_baselines3.common.off_policy_algorithm:_store_transition",
    ),
    workaround="Wrap the env in VecTransposeImage first, then normalize",
)
def test_normalized_images_off_policy(control):
    from stable_baselines3.common.envs import FakeImageEnv
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize, VecTransposeImage

    env = DummyVecEnv([lambda: FakeImageEnv(screen_height=8, screen_width=8, n_channels=3, discrete=False)])
    assert_sac_trains(VecNormalize(VecTransposeImage(env) if control else env, norm_obs=False))
