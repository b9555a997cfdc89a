"""A loaded QRDQN with several envs updates its target network too often."""

import math

from repro import WrongValue, case, compare, trigger

from ._support import toy_env, weights


@case(
    "Stable-Baselines-Team/stable-baselines3-contrib#258",
    needs="sb3-contrib",
    symptom=WrongValue("the target updates in 32 steps of two envs, at an interval of 8"),
    workaround="Pass the original target_update_interval to load()",
    note="Each save and load divides the interval by the number of envs once more.",
)
def test_qrdqn_load_shrinks_interval(control):
    from sb3_contrib import QRDQN
    from stable_baselines3.common.vec_env import DummyVecEnv

    envs, network = DummyVecEnv([toy_env] * 2), {"net_arch": [], "n_quantiles": 2}
    saved = QRDQN(
        "MlpPolicy", envs, buffer_size=32, learning_starts=99, tau=0.5, target_update_interval=8, policy_kwargs=network
    )
    # Nothing is learned before step 99, so each update only halves this gap between the two networks.
    next(saved.quantile_net_target.parameters()).data += 1
    saved.save("model.zip")
    with trigger():
        model = QRDQN.load("model.zip", envs, **({"target_update_interval": 8} if control else {}))
    assert weights(model) == weights(saved)
    model.learn(32)
    gap = next(model.quantile_net_target.parameters()) - next(model.quantile_net.parameters())
    compare(round(-math.log2(gap.mean().item())), right=4, wrong=8)
