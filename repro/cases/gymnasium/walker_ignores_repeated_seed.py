"""BipedalWalker gives other rewards when it is reset again with the same seed."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#2390",
    needs=["gymnasium", "box2d", "pygame"],
    symptom=WrongValue("episodes with one seed and the same actions differ"),
    workaround="Make a new env for each episode that must be repeatable",
    note="It was reported against gym, from which Gymnasium took the env.",
)
def test_walker_ignores_repeated_seed(control):
    import gymnasium
    import numpy as np

    def rewards(env, seed):
        env.reset(seed=seed)
        return tuple(env.step(np.zeros(4))[1] for _ in range(20))

    env = gymnasium.make("BipedalWalker-v3")
    with trigger():
        episodes = {rewards(gymnasium.make("BipedalWalker-v3") if control else env, 10) for _ in range(6)}
    compare(len(episodes), right=1, wrong=lambda count: count > 1)
    assert rewards(env, 11) not in episodes
