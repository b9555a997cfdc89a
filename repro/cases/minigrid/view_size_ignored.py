"""ViewSizeWrapper leaves the view at its default size."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#311",
    needs="minigrid",
    symptom=WrongValue("the view is still 7 by 7"),
    reporter={"minigrid": "2.1.0"},
    workaround="Pass agent_view_size to gymnasium.make() instead",
)
def test_view_size_ignored(control):
    import gymnasium
    from minigrid.wrappers import ViewSizeWrapper

    name = "MiniGrid-Empty-6x6-v0"
    whole = gymnasium.make(name).reset(seed=0)[0]["image"]
    env = gymnasium.make(name, agent_view_size=3) if control else ViewSizeWrapper(gymnasium.make(name), 3)
    with trigger():
        observation, _ = env.reset(seed=0)
    # The agent stands in the middle of the last row.
    compare(observation["image"].tolist(), right=whole[2:5, 4:].tolist(), wrong=whole.tolist())
