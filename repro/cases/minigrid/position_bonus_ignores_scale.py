"""PositionBonus pays the full bonus whatever its scale."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#473",
    needs="minigrid>=3.1",
    symptom=WrongValue("the rewards for the first and fourth visit to a cell, at a scale of 0.25"),
    workaround="Set the wrapper's scale attribute after making it",
)
def test_position_bonus_ignores_scale(control):
    import gymnasium
    from minigrid.wrappers import PositionBonus

    env = PositionBonus(gymnasium.make("MiniGrid-Empty-6x6-v0"), scale=0.25)
    if control:
        env.scale = 0.25
    env.reset(seed=0)
    with trigger():
        rewards = [env.step(env.unwrapped.actions.left)[1] for _ in range(4)]
    compare([rewards[0], rewards[3]], right=[0.25, 0.125], wrong=[1, 0.5])
