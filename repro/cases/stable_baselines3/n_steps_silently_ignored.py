"""Naming a replay buffer class turns n-step returns off without a word."""

import warnings

from repro import WrongValue, case, compare, trigger


@case(
    "DLR-RM/stable-baselines3#2274",
    needs="stable-baselines3>=2.7",
    symptom=WrongValue("the steps that a return spans with n_steps=2, and whether a warning says so"),
    workaround="Name NStepReplayBuffer or a subclass, and give n_steps and gamma in replay_buffer_kwargs",
    note="The fix is a warning: n_steps is still ignored.",
)
def test_n_steps_silently_ignored(control):
    from stable_baselines3 import DQN
    from stable_baselines3.common.buffers import NStepReplayBuffer, ReplayBuffer

    returns = {"n_steps": 2, "gamma": 1.0}
    if control:
        options = {"replay_buffer_class": NStepReplayBuffer, "replay_buffer_kwargs": returns, "gamma": 1.0}
    else:
        options = {"replay_buffer_class": ReplayBuffer, **returns}
    with warnings.catch_warnings(record=True) as caught, trigger():
        warnings.simplefilter("always")
        model = DQN("MlpPolicy", "CartPole-v1", buffer_size=16, seed=0, **options).learn(4)
    warned = any("n_steps" in str(warning.message) for warning in caught)
    # Each CartPole step earns 1, so an undiscounted return counts its steps.
    steps = model.replay_buffer.sample(32).rewards.max().item()
    compare((steps, warned), right=lambda seen: seen in [(2, False), (1, True)], wrong=(1, False))
