"""PrioritizedReplayBuffer never samples its last slot."""

from repro import WrongValue, case, compare, trigger


@case(
    "hill-a/stable-baselines#941",
    needs="stable-baselines>=2.0",
    symptom=WrongValue("the last transition is never drawn"),
    control="One more transition follows, so the third is not in the last slot",
)
def test_prioritized_last_slot(control):
    import numpy as np
    from stable_baselines.deepq import PrioritizedReplayBuffer

    buffer = PrioritizedReplayBuffer(8, alpha=0.6)
    for number in range(4 if control else 3):
        buffer.add(np.zeros(1), np.zeros(1), number, np.zeros(1), False)
    with trigger():
        # The priorities are equal: a fair sampler misses one with a chance below 1e-120.
        rewards = buffer.sample(1000, beta=0.4)[2]
    compare(set(rewards.tolist()), right=lambda drawn: drawn >= {0, 1, 2}, wrong={0, 1})
