"""In BabyAI, the same seed gives another mission after an episode with a locked room."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Minigrid#503",
    needs="minigrid>=2.1",
    symptom=WrongValue("the mission differs from that of a new env with this seed"),
    workaround="Set env.unwrapped.locked_room to None before each reset",
)
def test_babyai_mission_depends_on_last_episode(control):
    import gymnasium
    import minigrid  # noqa: F401

    mission = gymnasium.make("BabyAI-Synth-v0").reset(seed=10)[0]["mission"]
    assert mission == "pick up the blue box"
    env = gymnasium.make("BabyAI-Synth-v0")
    # This level locks the room in which the next one has its blue box.
    env.reset(seed=3)
    assert env.unwrapped.locked_room is not None
    if control:
        env.unwrapped.locked_room = None
    with trigger():
        observation, _ = env.reset(seed=10)
    compare(observation["mission"], right=mission, wrong="pick up the red box")
