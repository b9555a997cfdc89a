"""RGBImgObsWrapper's space has width and height the other way round than its pictures."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#444",
    needs="minigrid",
    symptom=WrongValue("the declared shape of a picture that is 28 high and 36 wide"),
    workaround='Replace observation_space["image"] with a Box of the picture\'s shape',
)
def test_pixel_space_swaps_sides(control):
    import gymnasium
    from minigrid.wrappers import RGBImgObsWrapper

    with trigger():
        env = RGBImgObsWrapper(gymnasium.make("MiniGrid-DistShift1-v0"), tile_size=4)
    picture = env.reset(seed=0)[0]["image"]
    assert picture.shape == (28, 36, 3)
    if control:
        env.observation_space["image"] = gymnasium.spaces.Box(0, 255, picture.shape, "uint8")
    compare(env.observation_space["image"].shape, right=(28, 36, 3), wrong=(36, 28, 3))
    assert picture in env.observation_space["image"]
