"""Under VecNormalize, replayed observations keep the scale of their own time."""

from repro import WrongValue, case, compare, trigger

from .._envs import box, toy_env
from ._support import algorithm, vectorized


@case(
    "hill-a/stable-baselines#200",
    needs="stable-baselines>=2.4",
    module="stable_baselines.sac",
    symptom=WrongValue("the buffer holds normalized observations, which later statistics cannot rescale"),
    note="Shown with SAC. The other off-policy algorithms were fixed with it.",
)
def test_replay_keeps_old_normalization():
    from stable_baselines.common.vec_env import VecNormalize

    env = VecNormalize(vectorized(lambda: toy_env(box(1, low=100, high=200), box(1))), clip_obs=10.0)
    model = algorithm("SAC")("MlpPolicy", env)
    with trigger():
        model.learn(8)
    assert len(model.replay_buffer) == 8
    stored = model.replay_buffer.sample(8)[0].ravel().tolist()
    compare(stored, right=lambda values: min(values) >= 100, wrong=lambda values: max(map(abs, values)) <= 10)
