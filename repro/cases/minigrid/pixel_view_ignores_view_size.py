"""RGBImgPartialObsWrapper draws the default view, whatever ViewSizeWrapper asks for."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#419",
    duplicates=["Farama-Foundation/Minigrid#468"],
    needs="minigrid",
    symptom=WrongValue("the picture still shows 7 by 7 tiles"),
    workaround="Pass agent_view_size to gymnasium.make() instead",
)
def test_pixel_view_ignores_view_size(control):
    import gymnasium
    from minigrid.wrappers import RGBImgPartialObsWrapper, ViewSizeWrapper

    name = "MiniGrid-Empty-6x6-v0"
    whole = RGBImgPartialObsWrapper(gymnasium.make(name), tile_size=4).reset(seed=0)[0]["image"]
    narrow = gymnasium.make(name, agent_view_size=3) if control else ViewSizeWrapper(gymnasium.make(name), 3)
    env = RGBImgPartialObsWrapper(narrow, tile_size=4)
    with trigger():
        observation, _ = env.reset(seed=0)
    # The agent stands in the middle of the bottom row.
    compare(observation["image"].tolist(), right=whole[16:, 8:20].tolist(), wrong=whole.tolist())
