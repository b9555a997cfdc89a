"""MaskablePPO rejects its own probabilities when one of many actions is far the likeliest."""

from repro import Raises, case, trigger

from ._support import small_ppo, toy_env


@case(
    "Stable-Baselines-Team/stable-baselines3-contrib#322",
    needs="sb3-contrib",
    symptom=Raises(
        "ValueError",
        r"(?s)Expected parameter probs .* constraint Simplex",
        inside="sb3_contrib.common.maskable.distributions:apply_masking",
    ),
    duplicates=[
        "Stable-Baselines-Team/stable-baselines3-contrib#81",
        "Stable-Baselines-Team/stable-baselines3-contrib#247",
        "DLR-RM/stable-baselines3#1553",
        "DLR-RM/stable-baselines3#1596",
    ],
    workaround="Call torch.distributions.Distribution.set_default_validate_args(False)",
    note="The changelog names PyTorch 2.9 and later, but the reports go back to 1.11.",
)
def test_masking_many_actions(control):
    import numpy as np
    import torch
    from gymnasium.spaces import Discrete

    if control:
        torch.distributions.Distribution.set_default_validate_args(False)
    env = toy_env(Discrete(4096))
    model = small_ppo("MaskablePPO", env)
    # In place of long training: the other actions become so unlikely that a float32 sum loses them.
    model.policy.action_net.bias.data[0] = 17
    observation, masks = env.reset()[0], [np.arange(4096) < 9, np.arange(4096) == 5]
    with trigger():
        actions = [model.predict(observation, action_masks=mask, deterministic=True)[0] for mask in masks]
    assert actions == [0, 5]
