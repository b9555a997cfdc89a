"""A vector env's set_attr() has no effect on envs that are wrapped."""

from repro import WrongValue, case, compare, trigger


@case(
    "Farama-Foundation/Gymnasium#357",
    needs="gymnasium",
    symptom=WrongValue("the rewards after the prize was raised from 1 to 7"),
    params={"vector": ["SyncVectorEnv", "AsyncVectorEnv"]},
    workaround="Give the env a method that sets the attribute, and use call()",
)
def test_vector_set_attr_misses_env(vector, control):
    import gymnasium
    from gymnasium.spaces import Discrete

    class Lottery(gymnasium.Env):
        observation_space, action_space, prize = Discrete(1), Discrete(1), 1

        def reset(self, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 0, self.prize, False, False, {}

        def set_prize(self, prize):
            self.prize = prize

    envs = getattr(gymnasium.vector, vector)([lambda: gymnasium.wrappers.TimeLimit(Lottery(), 5)] * 2)
    envs.reset()
    with trigger():
        if control:
            envs.call("set_prize", 7)
        else:
            envs.set_attr("prize", 7)
    rewards = envs.step([0, 0])[1]
    envs.close()
    compare(rewards.tolist(), right=[7, 7], wrong=[1, 1])
