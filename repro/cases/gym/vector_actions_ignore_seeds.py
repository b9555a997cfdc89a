"""A vector env's action space ignores the seeds of the envs inside it."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#2680",
    needs="gym>=0.12.6",
    module="gym.vector",
    symptom=WrongValue("with one seed, two inner envs draw the same actions but their vector envs do not"),
    workaround="Seed the action space of the vector env itself",
    causes={
        "'vector': False, 'inner': False": (
            "The seed is lost in another way: before 0.17.3, a new Tuple seeds the spaces that it is given at random"
        )
    },
)
def test_vector_actions_ignore_seeds(control):
    import gym

    def actions(seed):
        env = gym.make("CartPole-v1")
        env.action_space.seed(seed)
        envs = gym.vector.SyncVectorEnv([lambda: env])
        if control:
            envs.action_space.seed(seed)
        return {
            "vector": [int(envs.action_space.sample()[0]) for _ in range(128)],
            "inner": [int(env.action_space.sample()) for _ in range(128)],
        }

    with trigger():
        first, second = actions(1), actions(1)
    repeated = {name: first[name] == second[name] for name in first}
    compare(repeated, right={"vector": True, "inner": True}, wrong={"vector": False, "inner": True})
    assert actions(2)["vector"] != first["vector"]
