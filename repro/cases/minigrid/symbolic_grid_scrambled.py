"""SymbolicObsWrapper puts objects in the wrong cells."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#327",
    needs="minigrid",
    symptom=WrongValue("the goal's coordinates"),
)
def test_symbolic_grid_scrambled():
    import gymnasium
    from minigrid.core.constants import OBJECT_TO_IDX
    from minigrid.wrappers import SymbolicObsWrapper

    env = SymbolicObsWrapper(gymnasium.make("MiniGrid-DistShift1-v0"))
    with trigger():
        observation, _ = env.reset(seed=0)
    assert env.unwrapped.grid.get(7, 1).type == "goal"
    cells = observation["image"].reshape(-1, 3).tolist()
    compare([(x, y) for x, y, kind in cells if kind == OBJECT_TO_IDX["goal"]], right=[(7, 1)], wrong=[(2, 2)])
