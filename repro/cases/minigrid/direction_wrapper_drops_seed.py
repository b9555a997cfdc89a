"""DirectionObsWrapper.reset() ignores its seed."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#509",
    needs="minigrid>=2.2",
    symptom=WrongValue("the level is that of an unseeded reset"),
    workaround="Set env.unwrapped.np_random to numpy.random.default_rng(seed) before the reset",
)
def test_direction_wrapper_drops_seed(control):
    import gymnasium
    import numpy as np
    from minigrid.wrappers import DirectionObsWrapper

    def level(*seeds):
        plain = gymnasium.make("MiniGrid-FourRooms-v0")
        for seed in seeds:
            plain.reset(seed=seed)
        return plain.unwrapped.hash()

    seeded, unseeded = level(1), level(0, None)
    assert seeded != unseeded
    env = DirectionObsWrapper(gymnasium.make("MiniGrid-FourRooms-v0"))
    env.unwrapped.reset(seed=0)
    if control:
        env.unwrapped.np_random = np.random.default_rng(1)
    with trigger():
        observation, _ = env.reset(seed=1)
    compare(env.unwrapped.hash(), right=seeded, wrong=unseeded)
    assert "goal_direction" in observation
