"""A vector env's action space ignores the seeds of the envs inside it."""

from repro import WrongValue, case, compare, trigger


@case(
    "openai/gym#2680",
    needs="gym>=0.12.6",
    module="gym.vector",
    symptom=WrongValue("whether two runs with one seed draw the same actions"),
    workaround="Seed the action space of the vector env itself",
    note="Before 0.17.3 the cause is another: building the Tuple of action spaces seeds them anew.",
)
def test_vector_actions_ignore_seeds(control):
    import gym

    def actions(seed):
        env = gym.make("CartPole-v1")
        env.action_space.seed(seed)
        envs = gym.vector.SyncVectorEnv([lambda: env])
        if control:
            envs.action_space.seed(seed)
        return [int(envs.action_space.sample()[0]) for _ in range(128)]

    with trigger():
        first, second = actions(1), actions(1)
    compare(first == second, right=True, wrong=False)
    assert actions(2) != first
