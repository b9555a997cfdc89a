"""A vector env drops the info of an episode's last step."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#3111",
    needs="gym>=0.12.6",
    module="gym.vector",
    symptom=WrongValue("the score of the last step is nowhere in the info"),
    params={"kind": ["SyncVectorEnv", "AsyncVectorEnv"]},
)
def test_vector_env_loses_last_info(kind):
    import gym

    class EndsAtOnce(gym.Wrapper):
        def step(self, action):
            # gym 0.26 split `done` into two flags.
            observation, reward, _, *truncated, _ = self.env.step(action)
            return (observation, reward, True, *truncated, {"score": 7})

    envs = getattr(gym.vector, kind)([lambda: EndsAtOnce(gym.make("CartPole-v1"))])
    envs.reset()
    with trigger():
        info = envs.step([0])[-1]
    envs.close()
    compare(first_score(info), right=7, wrong=None)


def first_score(info):
    """Releases give a list of dicts, a dict of arrays, or such a list under `final_info`."""
    if isinstance(info, dict) and "final_info" not in info:
        return info.get("score", [None])[0]
    return (info["final_info"] if isinstance(info, dict) else info)[0].get("score")
