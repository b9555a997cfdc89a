"""A prioritized replay buffer that holds one transition cannot be sampled."""

from repro import Raises, case, trigger

from ._replay import prioritized_buffer


@case(
    "openai/baselines#170",
    needs="baselines",
    module="baselines.deepq.replay_buffer",
    symptom=Raises("RecursionError", "maximum recursion depth", inside="baselines.common.segment_tree:_reduce_helper"),
    workaround="Add a second transition before sampling",
)
def test_replay_single_transition(control):
    stored = [7, 8] if control else [7]
    buffer = prioritized_buffer(stored)
    with trigger():
        rewards = buffer.sample(1, beta=0.5)[2]
    assert len(rewards) == 1 and rewards[0] in stored
