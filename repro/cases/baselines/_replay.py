"""Scaffolding for the cases about deepq's replay buffer."""


def prioritized_buffer(rewards):
    """A buffer with room to spare, and one transition for each reward."""
    import numpy as np
    from baselines.deepq.replay_buffer import PrioritizedReplayBuffer

    buffer = PrioritizedReplayBuffer(8, alpha=1.0)
    for reward in rewards:
        buffer.add(np.zeros(2), np.array(0), reward, np.zeros(2), False)
    return buffer
