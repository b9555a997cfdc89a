"""Envs whose missions vary cannot be put in a vector env."""

from repro import Raises, case, trigger


@case(
    "Farama-Foundation/Minigrid#303",
    needs="minigrid",
    symptom=Raises("AttributeError", "no attribute 'order_placeholder'", inside="minigrid.core.mission:__eq__"),
    workaround="Wrap each env in DictObservationSpaceWrapper, which gives the mission as word numbers",
)
def test_varied_missions_in_vector_env(control):
    import gymnasium
    from minigrid.wrappers import DictObservationSpaceWrapper

    def make():
        env = gymnasium.make("MiniGrid-Fetch-5x5-N2-v0")
        return DictObservationSpaceWrapper(env) if control else env

    with trigger():
        envs = gymnasium.vector.SyncVectorEnv([make, make])
    batch, _ = envs.reset(seed=[0, 1])
    assert [list(mission) for mission in batch["mission"]] == [
        list(make().reset(seed=seed)[0]["mission"]) for seed in (0, 1)
    ]
