"""A prioritized replay buffer never samples its last filled slot."""

from repro import WrongValue, case, compare, trigger

from ._replay import prioritized_buffer


@case(
    "openai/baselines#171",
    needs="baselines",
    module="baselines.deepq.replay_buffer",
    symptom=WrongValue("every transition is drawn but the last"),
    control="Another transition follows the three that are looked for",
)
def test_replay_last_slot_unsampled(control):
    wanted = {1, 2, 3}
    buffer = prioritized_buffer([1, 2, 3, 4] if control else [1, 2, 3])
    with trigger():
        # With equal priorities, chance misses one of them less than once in 10**60 runs.
        rewards = buffer.sample(500, beta=0.5)[2]
    compare(set(rewards.tolist()) & wanted, right=wanted, wrong={1, 2})
