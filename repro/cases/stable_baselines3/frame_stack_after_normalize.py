"""SAC cannot store observations when VecFrameStack wraps VecNormalize."""

from repro import Raises, case

from ._training import assert_sac_trains


@case(
    "DLR-RM/stable-baselines3#693",
    needs="stable-baselines3",
    symptom=Raises(
        "ValueError",
        r"could not broadcast input array from shape \((1,)?3,?\) into shape \((1,)?6,?\)",
        inside="stable_baselines3.common.off_policy_algorithm:_store_transition",
    ),
    workaround="Stack the frames first, then normalize",
)
def test_frame_stack_after_normalize(control):
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

    env = make_vec_env("Pendulum-v1")
    assert_sac_trains(VecNormalize(VecFrameStack(env, 2)) if control else VecFrameStack(VecNormalize(env), 2))
